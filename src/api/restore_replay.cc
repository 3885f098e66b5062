#include "api/restore_replay.h"

#include <algorithm>

#include "dump/payload.h"
#include "scoria/keys.h"
#include "types/instance.h"
#include "types/run.h"
#include "util/numbers.h"
#include "util/text.h"

namespace scoria {
namespace {

using commands::Command;

// Commands are logged in groups of about this size.
constexpr size_t kGroupBytes = size_t{256} << 10;

bool IsAnyOf(std::string_view word, Names names) {
  return std::ranges::any_of(names, [&](auto name) { return EqualsIgnoreCase(word, name); });
}

// Whether the command counts a deadline from now, or may. Redis logs none of these.
bool CountsFromNow(const Command& command, Names words) {
  const std::string_view name = command.spec->name;
  const auto has = [&](size_t from, Names options) {
    return std::ranges::any_of(words.subspan(std::min(from, words.size())),
                               [&](std::string_view word) { return IsAnyOf(word, options); });
  };
  if (name == "restore") return words[2] != "0" && !has(4, {"absttl"});
  if (name == "set") return has(3, {"ex", "px"});
  if (name == "setex" || name == "psetex" || name.ends_with("expire")) return true;
  if (name.ends_with("ex")) return has(2, {"ex", "px"});
  return command.group == "scripting";
}

// What a command that has failed would have made, if that is something that scoria lacks.
std::optional<std::string> ForeignData(Names words, const absl::Status& failure) {
  if (const auto payload = dump::UnsupportedPayload(failure)) return std::string(*payload);
  if (MessageOf(failure).starts_with("idempotent XADD")) return "a stream with idempotency ids";
  const std::string name = Uppercase(words[0]);
  if (IsAnyOf(name, {"arset", "armset", "arinsert", "arring", "arseek", "ardel", "ardelrange"})) {
    return "an array";
  }
  if (IsAnyOf(name, {"vadd", "vrem", "vsetattr"})) return "a vector set";
  const size_t dot = name.find('.');
  if (dot == 0 || dot == std::string::npos) return std::nullopt;
  return Cat("a value of the module ", Quoted(name.substr(0, dot)));
}

}  // namespace

Deadline LoadClock::Real() const {
  return real_ ? real_()
               : std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

Replayer::Replayer(Instance& instance, LoadClock& clock, dump::Omissions& omissions)
    : store_(instance.store()),
      clock_(clock),
      omissions_(omissions),
      session_(instance, commands::CommandTable::Builtin()) {
  session_.DeferLogging(&unlogged_);
  session_.NeverBlock();
}

void Replayer::Run(Names words, bool typed) {
  const absl::StatusOr<const Command*> command = session_.table().Resolve(words);
  absl::Status status = command.status();
  if (status.ok()) status = commands::CheckArity(*(*command)->spec, words.size());
  if (status.ok() && (InDatabaseBeyond(**command, words) || ContinuesOmission(**command, words))) {
    return;
  }
  if (status.ok()) status = RunAtItsTime(**command, words, typed);
  if (!status.ok()) {
    const std::optional<std::string> foreign = ForeignData(words, status);
    if (words.size() > 1 && foreign) return Omit(words[1], *foreign);
    const bool has_key = command.ok() && (*command)->spec->keys.first == 1 && words.size() > 1;
    dump::Reject(command.ok() ? Cat(Uppercase(words[0]), " fails: ", status.message(),
                                    has_key ? dump::KeyNote(words[1]) : "")
                              : Cat("the command ", Quoted(words[0].substr(0, 40)), " is unknown"));
  }
  for (const std::string_view word : words)
    unlogged_bytes_ += sizeof(std::string_view) + word.size();
  if (unlogged_bytes_ > kGroupBytes) {
    unlogged_bytes_ = 0;
    RaiseIfError(store_.Await(unlogged_));
  }
}

void Replayer::Omit(std::string_view key, std::string_view what) {
  if (beyond_) return omissions_.Unsupported(*beyond_, key, what);
  omissions_.Unsupported(session_.context().db, key, what);
  RaiseIfError(Keys(session_.context()).Del({key}).status());
}

bool Replayer::InDatabaseBeyond(const Command& command, Names words) {
  const std::string_view name = command.spec->name;
  if (name == "select") {
    const int64_t db = ParseInt64(words[1]).value_or(0);
    beyond_ = db >= store::kDatabases ? std::optional(db) : std::nullopt;
    return beyond_.has_value();
  }
  if (!beyond_) return false;
  if (name == "move" || (name == "copy" && words.size() > 4) ||
      command.spec->Has(commands::kRunsScript)) {
    dump::Reject(Cat(Uppercase(name), " in database ", *beyond_,
                     " may carry data that cannot be restored into another"));
  }
  commands::KeyList keys;
  command.spec->keys.Collect(words, keys);
  for (const std::string_view key : keys)
    omissions_.Unsupported(*beyond_, key, dump::DatabaseBeyond());
  return !keys.empty() || name == "flushdb";
}

bool Replayer::ContinuesOmission(const Command& command, Names words) {
  const bool renames = command.spec->name.starts_with("rename");
  if (!omissions_.HasKeys() || (!renames && command.group != "stream")) return false;
  commands::KeyList names;
  command.spec->keys.Collect(words, names);
  if (names.empty() || !omissions_.Has(session_.context().db, names[0])) return false;
  if (ValueOrRaise(Keys(session_.context()).Exists({names[0]})) != 0) return false;
  if (renames) Omit(names[1], "renamed from a key that is left out");
  return true;
}

absl::Status Replayer::RunAtItsTime(const Command& command, Names words, bool typed) {
  // Stream commands stamp entries, deliveries and consumers with the time.
  const bool stamps = command.group == "stream";
  if (!clock_.held() || !(typed || stamps || CountsFromNow(command, words))) {
    return Execute(command, words);
  }
  // A logged stream must not expire meanwhile, so a deadline that has passed is set aside.
  Keys keys(session_.context());
  commands::KeyList names;
  if (!typed && stamps) command.spec->keys.Collect(words, names);
  std::vector<std::pair<std::string_view, Deadline>> set_aside;
  for (const std::string_view name : names) {
    SCORIA_ASSIGN_OR_RETURN(const std::optional<Lifetime> life, keys.Ttl(name));
    if (!life || !life->deadline) continue;
    if (*life->deadline > clock_.Real() + std::chrono::hours(1)) continue;
    set_aside.emplace_back(name, *life->deadline);
    SCORIA_RETURN_IF_ERROR(keys.Persist(name).status());
  }
  clock_.Hold(false);
  absl::Status status = Execute(command, words);
  clock_.Hold(true);
  for (const auto& [name, deadline] : set_aside)
    status.Update(keys.ExpireAt(name, deadline).status());
  return status;
}

absl::Status Replayer::Execute(const Command& command, Names words) {
  reply_.Truncate(0);
  return session_.Run(command, words, session_.context(), reply_);
}

}  // namespace scoria
