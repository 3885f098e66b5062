#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <string_view>

#include "absl/types/span.h"

namespace scoria::server {

// The two ends of a connection.
struct Peer {
  // As "127.0.0.1:6379" or "[::1]:6379". For a Unix socket both are its path and ":0".
  std::string address;
  std::string local_address;
  int descriptor = -1;
  bool unix_socket = false;
  // It came over loopback or a Unix socket.
  bool same_host = false;
};

// A client's byte stream. Used only on its event loop, where the callbacks run too.
class Transport {
 public:
  // What any thread may read.
  struct Progress {
    std::atomic<uint64_t> received = 0;
    std::atomic<uint64_t> sent = 0;
    // When a write that had to wait for the peer last ended, in steady nanoseconds.
    std::atomic<int64_t> sent_at = 0;
    std::atomic<bool> handshaking = false;
  };

  explicit Transport(Peer peer) : peer_(std::move(peer)) {}
  virtual ~Transport() = default;

  // `done` gets the number of bytes read, or zero once the stream has ended or failed.
  virtual void Read(absl::Span<char> buffer, std::function<void(size_t)> done) = 0;
  // Writes what fits without waiting, and returns how much that was.
  virtual size_t WriteNow(std::string_view bytes) = 0;
  // Writes all of `bytes`, which must stay valid until `done` is told whether that worked.
  virtual void Write(std::string_view bytes, std::function<void(bool)> done) = 0;
  // Fails whatever is pending.
  virtual void Close() = 0;

  const Peer& peer() const { return peer_; }
  const Progress& progress() const { return progress_; }

 protected:
  Progress progress_;

 private:
  const Peer peer_;
};

}  // namespace scoria::server
