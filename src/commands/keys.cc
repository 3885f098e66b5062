#include "scoria/keys.h"

#include "commands/call.h"
#include "commands/options.h"
#include "util/text.h"

namespace scoria::commands {
namespace {

absl::Status Del(Call& call) { return call.Integer(call.As<Keys>().Del(call.args.Rest())); }

absl::Status Exists(Call& call) { return call.Integer(call.As<Keys>().Exists(call.args.Rest())); }

absl::Status Type(Call& call) {
  SCORIA_ASSIGN_OR_RETURN(const std::optional<KeyType> type, call.As<Keys>().Type(call.words[1]));
  call.reply.Status(type ? TypeName(*type) : "none");
  return absl::OkStatus();
}

absl::Status Rename(Call& call) {
  return call.Ok(call.As<Keys>().Rename(call.words[1], call.words[2]));
}

absl::Status RenameNx(Call& call) {
  return call.Integer(call.As<Keys>().RenameNx(call.words[1], call.words[2]));
}

absl::Status Copy(Call& call) {
  Args& args = call.args;
  const std::string_view from = args.Bytes();
  const std::string_view to = args.Bytes();
  CopyOptions options;
  while (!args.done()) {
    if (args.Flag("REPLACE")) {
      options.replace = true;
    } else if (args.Flag("DB")) {
      options.db = TakeDatabase(args);
    } else {
      args.FailSyntax();
    }
  }
  SCORIA_RETURN_IF_ERROR(args.Finish());
  return call.Integer(call.As<Keys>().Copy(from, to, options));
}

absl::Status Move(Call& call) {
  const std::string_view key = call.args.Bytes();
  const int db = TakeDatabase(call.args);
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  return call.Integer(call.As<Keys>().Move(key, db));
}

std::optional<KeyType> TypeNamed(std::string_view name) {
  for (int number = 0; number <= static_cast<int>(KeyType::kStream); ++number) {
    const auto type = static_cast<KeyType>(number);
    if (EqualsIgnoreCase(name, TypeName(type))) return type;
  }
  return std::nullopt;
}

absl::Status Scan(Call& call) {
  Args& args = call.args;
  const uint64_t cursor = TakeCursor(args);
  ScanOptions options;
  std::optional<std::string_view> type_name;
  while (!args.done()) {
    if (args.Flag("TYPE")) {
      type_name = args.Bytes();
    } else if (!TakeScanOption(args, options)) {
      args.FailSyntax();
    }
  }
  SCORIA_RETURN_IF_ERROR(args.Finish());
  const std::optional<KeyType> type = TypeNamed(type_name.value_or(""));
  KeyPage page;
  if (type || !type_name) {
    SCORIA_ASSIGN_OR_RETURN(page,
                            call.As<Keys>().Scan(cursor, {options.match, options.count, type}));
  }
  call.reply.Array(2);
  call.reply.Bulk(Cat(page.cursor));
  call.reply.BulkArray(page.keys);
  return absl::OkStatus();
}

absl::Status MatchKeys(Call& call) {
  return call.BulkArray(
      [&](Visitor visit) { return call.As<Keys>().KeysEach(call.words[1], visit); });
}

absl::Status RandomKey(Call& call) { return call.Bulk(call.As<Keys>().RandomKey()); }

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"del", -2, kWrite | kBlind, kAllKeys, Del, "key [key ...]", "Deletes keys.",
     "O(keys), whatever they hold"},
    {"unlink", -2, kWrite | kBlind | kFast, kAllKeys, Del, "key [key ...]", "The same as DEL.",
     "O(keys), whatever they hold"},
    {"exists", -2, kRead | kFast | kGlances, kAllKeys, Exists, "key [key ...]",
     "Counts the keys that exist.",
     "O(keys)"},
    {"touch", -2, kRead | kFast | kGlances, kAllKeys, Exists, "key [key ...]",
     "Counts the keys that exist, and brings them into the cache.", "O(keys)"},
    {"type", 2, kRead | kFast | kGlances, kFirstKey, Type, "key", "Gets the type of a key."},
    {"rename", 3, kWrite | kMoves, kFirstTwoKeys, Rename, "key newkey", "Renames a key."},
    {"renamenx", 3, kWrite | kFast | kMoves, kFirstTwoKeys, RenameNx, "key newkey",
     "Renames a key if the new name is free."},
    {"copy", -3, kWrite | kCopies, kFirstTwoKeys, Copy, "source destination [DB index] [REPLACE]",
     "Copies a key.", "O(elements), in bounded memory"},
    {"move", 3, kWrite | kFast, kFirstKey, Move, "key db", "Moves a key to another database."},
    {"scan", -2, kRead | kScansKeys, {}, Scan, "cursor [MATCH pattern] [COUNT count] [TYPE type]",
     "Walks the keys, a page at a time.", "O(count); a literal prefix is sought",
     "Keys come in byte order. The latest 65,536 unused cursors are remembered; an older one, or "
     "one from before a restart, starts again from the first key."},
    {"keys", 2, kRead | kEverything | kDangerous, {}, MatchKeys, "pattern",
     "Lists the keys that match a pattern.", "O(keys with the pattern's literal prefix)"},
    {"randomkey", 1, kRead | kEverything, {}, RandomKey, "", "Gets a random key.", "A few seeks",
     "Among 64 keys or more, a key in a crowded prefix comes up less often."},
};
// clang-format on

}  // namespace

CommandGroup KeyCommands() { return {"generic", kCommands}; }

}  // namespace scoria::commands
