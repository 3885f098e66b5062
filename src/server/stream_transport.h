#pragma once

#include <asio/generic/stream_protocol.hpp>
#include <asio/io_context.hpp>
#include <asio/write.hpp>

#include "server/clock.h"
#include "server/stats/counters.h"
#include "server/transport.h"

namespace scoria::server {

// TCP or Unix.
using Socket =
    asio::basic_stream_socket<asio::generic::stream_protocol, asio::io_context::executor_type>;

// What plain and TLS connections share: reading, writing and counting on an Asio stream.
template <class Stream>
class StreamTransport : public Transport {
 public:
  template <class... Arguments>
  StreamTransport(Peer peer, Counters& counters, Arguments&&... arguments)
      : Transport(std::move(peer)),
        stream_(std::forward<Arguments>(arguments)...),
        counters_(counters) {}

  void Read(absl::Span<char> buffer, std::function<void(size_t)> done) override {
    stream_.async_read_some(asio::buffer(buffer.data(), buffer.size()),
                            [this, done = std::move(done)](asio::error_code error, size_t size) {
                              Increase(progress_.received, size);
                              counters_.Add(Counter::kBytesIn, size);
                              counters_.Add(Counter::kReads);
                              done(error ? 0 : size);
                            });
  }

  void Write(std::string_view bytes, std::function<void(bool)> done) override {
    asio::async_write(stream_, asio::buffer(bytes.data(), bytes.size()),
                      [this, done = std::move(done)](asio::error_code error, size_t size) {
                        CountSent(size);
                        progress_.sent_at = SteadyNanos();
                        done(!error);
                      });
  }

  void Close() override {
    asio::error_code ignored;
    stream_.lowest_layer().close(ignored);
  }

 protected:
  void CountSent(size_t size) {
    Increase(progress_.sent, size);
    counters_.Add(Counter::kBytesOut, size);
    counters_.Add(Counter::kWrites);
  }

  Stream stream_;

 private:
  Counters& counters_;  // the event loop's
};

}  // namespace scoria::server
