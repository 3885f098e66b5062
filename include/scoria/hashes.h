#pragma once

#include "scoria/common.h"

namespace scoria {

class Hashes {
 public:
  explicit Hashes(const Context& context) : context_(context) {}

 private:
  const Context& context_;
};

}  // namespace scoria
