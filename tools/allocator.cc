#include "allocator.h"

#include <sys/prctl.h>

#include <initializer_list>

#ifdef SCORIA_JEMALLOC
#include <jemalloc/jemalloc.h>

// The row cache is read at random, so huge pages spare most of its address translations. Few arenas
// keep their unused parts small, and a thread of jemalloc's returns them when the server is idle.
const char* malloc_conf =
    "thp:always,narenas:2,tcache_max:4096,oversize_threshold:0,background_thread:true";
#endif

namespace scoria::tool {

void TuneAllocator(size_t budget) {
  // Huge pages, and freed pages that are kept for reuse, cost some tens of megabytes each.
  constexpr size_t kAmple = size_t{512} << 20;
  if (budget >= kAmple) return;
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
#ifdef SCORIA_JEMALLOC
  auto decay_ms = static_cast<ssize_t>(budget >> 20);
  for (const char* setting :
       {"arenas.dirty_decay_ms", "arena.0.dirty_decay_ms", "arena.1.dirty_decay_ms"}) {
    mallctl(setting, nullptr, nullptr, &decay_ms, sizeof decay_ms);
  }
#endif
}

}  // namespace scoria::tool
