#pragma once

#include <functional>
#include <string_view>

#include "absl/types/span.h"

namespace scoria::server {

// A client's byte stream. Used only on its event loop, where the callbacks run too.
class Transport {
 public:
  virtual ~Transport() = default;

  // `done` gets the number of bytes read, or zero once the stream has ended or failed.
  virtual void Read(absl::Span<char> buffer, std::function<void(size_t)> done) = 0;
  // Writes what fits without waiting, and returns how much that was.
  virtual size_t WriteNow(std::string_view bytes) = 0;
  // Writes all of `bytes`, which must stay valid until `done` is told whether that worked.
  virtual void Write(std::string_view bytes, std::function<void(bool)> done) = 0;
  // Fails whatever is pending.
  virtual void Close() = 0;
};

}  // namespace scoria::server
