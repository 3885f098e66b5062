#pragma once

#include <cstdint>

namespace scoria {

namespace store {
class Edit;
class Snapshot;
}  // namespace store

class Instance;

// Where, and on what terms, a typed method runs.
struct Context {
  Instance* instance = nullptr;
  int db = 0;
  // The open edit to join, if any.
  store::Edit* edit = nullptr;
  const store::Snapshot* snapshot = nullptr;
  // False on an event loop: work that would wait fails with WouldBlock, having changed nothing.
  bool may_wait = true;
  // If set, a call returns before it is logged, and raises this to the ticket that has to be
  // awaited before its result is shown.
  uint64_t* unlogged = nullptr;
};

}  // namespace scoria
