#include "commands/spec.h"

#include <algorithm>

#include "util/numbers.h"

namespace scoria::commands {

bool KeySpec::Collect(Names words, KeyList& keys) const {
  const auto size = static_cast<int64_t>(words.size());
  if (first > 0) {
    const int64_t end = last < 0 ? size + last + 1 : std::min<int64_t>(last + 1, size);
    for (int64_t at = first; at < end; at += step) keys.push_back(words[at]);
  }
  if (count_at > 0 && count_at < size) {
    int64_t count = ParseInt64(words[count_at]).value_or(0);
    for (int64_t at = count_at + 1; at < size && count > 0; at += step, --count) {
      keys.push_back(words[at]);
    }
  }
  return find != nullptr && find(words, keys);
}

}  // namespace scoria::commands
