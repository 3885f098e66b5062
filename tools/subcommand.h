#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "scoria/options.h"

namespace CLI {
class App;
}

namespace scoria {
class Db;
}

namespace scoria::tool {

// What a subcommand does once its flags are parsed. An error is printed, and the exit status is 1.
using Action = std::function<absl::Status()>;

// Each describes its subcommand and adds its flags to `app`.
Action DefineServe(CLI::App& app);
Action DefineDump(CLI::App& app);
Action DefineRestore(CLI::App& app);
Action DefineCli(CLI::App& app);
Action DefineStats(CLI::App& app);
Action DefineBackup(CLI::App& app);
Action DefineCompact(CLI::App& app);
Action DefineCheck(CLI::App& app);
Action DefineManual(CLI::App& app);

// The flags of every subcommand that opens a database: --dir and --memory.
struct DatabaseFlags {
  void AddTo(CLI::App& app);
  // Never creates a database.
  absl::StatusOr<std::unique_ptr<Db>> OpenExisting() const;

  std::string dir;
  Options options;
};

}  // namespace scoria::tool
