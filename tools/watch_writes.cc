#include "watch_writes.h"

#include <sys/resource.h>

#include <future>

namespace scoria::tool {
namespace {

constexpr std::chrono::milliseconds kPollInterval(250);

uint64_t BytesWritten() {
  constexpr uint64_t kBlockBytes = 512;
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  return kBlockBytes * usage.ru_oublock;
}

}  // namespace

absl::Status WatchWrites(Progress& progress, std::optional<uint64_t> total,
                         const std::function<absl::Status()>& work) {
  const uint64_t before = BytesWritten();
  std::future<absl::Status> outcome = std::async(std::launch::async, work);
  while (outcome.wait_for(kPollInterval) == std::future_status::timeout) {
    progress.Update(BytesWritten() - before, total);
  }
  return outcome.get();
}

}  // namespace scoria::tool
