#pragma once

#include "scoria/common.h"

namespace scoria {

class Bitmaps {
 public:
  explicit Bitmaps(const Context& context) : context_(context) {}

 private:
  const Context& context_;
};

}  // namespace scoria
