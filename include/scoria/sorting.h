#pragma once

#include "scoria/common.h"

namespace scoria {

class Sorting {
 public:
  explicit Sorting(const Context& context) : context_(context) {}

 private:
  const Context& context_;
};

}  // namespace scoria
