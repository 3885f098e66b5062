#include "scoria/streams.h"
#include "util/text.h"

namespace scoria {

std::optional<StreamId> StreamId::Next() const {
  if (*this == Max()) return std::nullopt;
  return seq == Max().seq ? StreamId{ms + 1, 0} : StreamId{ms, seq + 1};
}

std::optional<StreamId> StreamId::Previous() const {
  if (*this == StreamId{}) return std::nullopt;
  return seq == 0 ? StreamId{ms - 1, Max().seq} : StreamId{ms, seq - 1};
}

std::string StreamId::ToString() const { return Cat(ms, "-", seq); }

}  // namespace scoria
