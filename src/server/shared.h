#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "commands/table.h"
#include "types/instance.h"

namespace scoria::server {

// What all of a server's connections have in common.
struct Shared {
  explicit Shared(std::shared_ptr<Instance> served);

  const std::shared_ptr<Instance> instance;
  const commands::CommandTable table;
  // Runs a task on a thread that may block.
  std::function<void(std::function<void()>)> offload;
  std::atomic<uint64_t> next_client_id = 1;
};

}  // namespace scoria::server
