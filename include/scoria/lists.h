#pragma once

#include "scoria/common.h"

namespace scoria {

class Lists {
 public:
  explicit Lists(const Context& context) : context_(context) {}

 private:
  const Context& context_;
};

}  // namespace scoria
