#pragma once

#include "scoria/common.h"

namespace scoria {

class Blocking {
 public:
  explicit Blocking(const Context& context) : context_(context) {}

 private:
  const Context& context_;
};

}  // namespace scoria
