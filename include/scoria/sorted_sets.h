#pragma once

#include "scoria/common.h"

namespace scoria {

class SortedSets {
 public:
  explicit SortedSets(const Context& context) : context_(context) {}

 private:
  const Context& context_;
};

}  // namespace scoria
