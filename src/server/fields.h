#pragma once

#include "resp/reply.h"

namespace scoria::server {

// Writes a map whose size is counted on the way:
//
//   fields["count"].Integer(3);
//   fields.Close();
class Fields {
 public:
  explicit Fields(resp::Reply& reply) : reply_(reply), start_(reply.mark()) {}

  // Exactly one value must follow.
  resp::Reply& operator[](std::string_view name) {
    ++pairs_;
    reply_.Bulk(name);
    return reply_;
  }
  void Close() { reply_.CloseMap(start_, pairs_); }

 private:
  resp::Reply& reply_;
  const resp::Reply::Mark start_;
  uint64_t pairs_ = 0;
};

}  // namespace scoria::server
