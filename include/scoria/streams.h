#pragma once

#include "scoria/common.h"

namespace scoria {

class Streams {
 public:
  explicit Streams(const Context& context) : context_(context) {}

 private:
  const Context& context_;
};

}  // namespace scoria
