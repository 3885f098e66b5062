#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <new>
#include <string_view>
#include <utility>

namespace scoria {

// Immutable bytes, under 4 GiB, shared between threads by reference count. A default Blob is null,
// which is not the same as empty: it stands for a row that does not exist.
class Blob {
 public:
  Blob() = default;
  explicit Blob(std::string_view bytes) : Blob(Join({bytes})) {}

  static Blob Join(std::initializer_list<std::string_view> parts) {
    size_t size = 0;
    for (const std::string_view part : parts) size += part.size();
    return Build(size, [&](char* out) {
      for (const std::string_view part : parts) {
        if (!part.empty()) std::memcpy(out, part.data(), part.size());
        out += part.size();
      }
    });
  }

  // `fill` receives `size` uninitialised bytes to write.
  template <class Fill>
  static Blob Build(size_t size, Fill&& fill) {
    Blob blob;
    blob.head_ = new (::operator new(sizeof(Head) + size)) Head{{1}, static_cast<uint32_t>(size)};
    fill(reinterpret_cast<char*>(blob.head_ + 1));
    return blob;
  }

  Blob(const Blob& other) : head_(other.head_) {
    if (head_ != nullptr) head_->references.fetch_add(1, std::memory_order_relaxed);
  }
  Blob(Blob&& other) noexcept : head_(std::exchange(other.head_, nullptr)) {}
  Blob& operator=(Blob other) noexcept {
    std::swap(head_, other.head_);
    return *this;
  }
  ~Blob() {
    if (head_ != nullptr && head_->references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      ::operator delete(head_);
    }
  }

  explicit operator bool() const { return head_ != nullptr; }
  size_t size() const { return head_ != nullptr ? head_->size : 0; }
  // Where it is in memory, for prefetching.
  const void* address() const { return head_; }
  // Valid while any copy of this Blob lives. Empty if null.
  std::string_view view() const {
    if (head_ == nullptr) return {};
    return {reinterpret_cast<const char*>(head_ + 1), head_->size};
  }

 private:
  struct Head {
    std::atomic<uint32_t> references;
    uint32_t size;
  };
  Head* head_ = nullptr;
};

}  // namespace scoria
