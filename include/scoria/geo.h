#pragma once

#include "scoria/common.h"

namespace scoria {

class Geo {
 public:
  explicit Geo(const Context& context) : context_(context) {}

 private:
  const Context& context_;
};

}  // namespace scoria
