#include "script/library_cache.h"

#include "types/errors.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::script {

LibraryCache::LibraryCache(ScriptControl& control, const std::filesystem::path* spool_directory)
    : statistics_(control.statistics),
      interpreter_(control, ScriptControl::Kind::kFunction, spool_directory) {}

absl::Status LibraryCache::Match(const FunctionStore& store, bool may_wait) {
  Blob version = store.Version();
  if (version.view() == version_.view()) return absl::OkStatus();

  Libraries libraries;
  decltype(functions_) functions;
  for (auto& [name, source] : store.List()) {
    std::shared_ptr<const Library>& library = libraries[name];
    const auto known = libraries_.find(name);
    if (known != libraries_.end() && known->second->source == source) {
      library = known->second;
    } else {
      SCORIA_ASSIGN_OR_RETURN(library, Load(std::move(source), may_wait));
    }
    for (const Callable& function : library->functions) {
      if (!functions.emplace(Lowercase(function.name), &function).second) {
        return errors::Invalid(Cat("Function ", function.name, " already exists"));
      }
    }
  }
  version_ = std::move(version);
  libraries_ = std::move(libraries);
  functions_ = std::move(functions);
  statistics_.libraries = libraries_.size();
  statistics_.functions = functions_.size();
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const LibraryCache::Library>> LibraryCache::Load(std::string source,
                                                                                bool may_wait) {
  SCORIA_ASSIGN_OR_RETURN(const Reference code,
                          interpreter_.Compile(source, "Error compiling function: "));
  SCORIA_ASSIGN_OR_RETURN(std::vector<Callable> functions, interpreter_.Register(code, may_wait));
  if (functions.empty()) return errors::Invalid("No functions registered");
  return std::make_shared<const Library>(Library{std::move(source), std::move(functions)});
}

const Callable* LibraryCache::Find(std::string_view name) const {
  const auto found = functions_.find(Lowercase(name));
  return found == functions_.end() ? nullptr : found->second;
}

}  // namespace scoria::script
