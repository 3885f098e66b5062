#pragma once

#include "scoria/common.h"

namespace scoria {

class Sets {
 public:
  explicit Sets(const Context& context) : context_(context) {}

 private:
  const Context& context_;
};

}  // namespace scoria
