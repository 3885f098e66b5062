#include "script/script_cache.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "resp/inline_command.h"
#include "types/errors.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::script {
namespace {

// Reads a first line such as "#!lua flags=no-writes,allow-stale".
absl::StatusOr<std::optional<Flags>> DeclaredFlags(std::string_view source) {
  if (!source.starts_with("#!")) return std::nullopt;
  const size_t end = source.find('\n');
  if (end == std::string_view::npos) return errors::Invalid("Invalid script shebang");
  const auto words = resp::SplitInlineCommand(source.substr(0, end));
  if (!words) return errors::Invalid("Invalid engine in script shebang");
  if (words->front() != "#!lua") {
    return errors::Invalid(Cat("Unexpected engine in script shebang: ", words->front()));
  }
  constexpr std::string_view kOption = "flags=";
  Flags flags;
  for (const std::string& word : absl::MakeSpan(*words).subspan(1)) {
    if (!word.starts_with(kOption)) {
      return errors::Invalid(Cat("Unknown lua shebang option: ", word));
    }
    if (word == kOption) continue;
    for (const absl::string_view name : absl::StrSplit(word.substr(kOption.size()), ',')) {
      if (!flags.Add(ToStd(name))) {
        return errors::Invalid(Cat("Unexpected flag in script shebang: ", name));
      }
    }
  }
  return flags;
}

}  // namespace

ScriptCache::ScriptCache(ScriptControl& control, const std::filesystem::path* spool_directory)
    : statistics_(control.statistics),
      interpreter_(control, ScriptControl::Kind::kScript, spool_directory) {}

ScriptCache::~ScriptCache() { statistics_.scripts = statistics_.script_memory = 0; }

absl::StatusOr<const Callable*> ScriptCache::Add(std::string_view source, Keep keep) {
  const Sha1 digest = Sha1Of(source);
  if (const auto found = scripts_.find(digest); found != scripts_.end()) {
    Script& script = found->second;
    if (keep == Keep::kUntilFlushed && script.place) {
      evictable_.erase(*std::exchange(script.place, std::nullopt));
    }
    return Use(script);
  }

  Script script{.callable = {.name = std::string(TextOf(digest))}};
  SCORIA_ASSIGN_OR_RETURN(script.callable.flags, DeclaredFlags(source));
  SCORIA_ASSIGN_OR_RETURN(script.callable.code,
                          interpreter_.Compile(source, "Error compiling script (new function): "));
  if (keep == Keep::kWhileUsed) {
    if (evictable_.size() == kMaxEvictable) {
      scripts_.erase(evictable_.front());
      evictable_.pop_front();
      ++statistics_.evicted_scripts;
    }
    script.place = evictable_.insert(evictable_.end(), digest);
  }
  const Callable* const added = &scripts_.emplace(digest, std::move(script)).first->second.callable;
  statistics_.scripts = scripts_.size();
  return added;
}

const Callable* ScriptCache::Find(std::string_view digest) {
  Sha1 lower;
  if (digest.size() != lower.size()) return nullptr;
  std::ranges::transform(digest, lower.begin(), [](char c) { return absl::ascii_tolower(c); });
  const auto found = scripts_.find(lower);
  return found == scripts_.end() ? nullptr : Use(found->second);
}

const Callable* ScriptCache::Use(Script& script) {
  if (script.place) evictable_.splice(evictable_.end(), evictable_, *script.place);
  return &script.callable;
}

}  // namespace scoria::script
