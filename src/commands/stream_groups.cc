#include "commands/help.h"
#include "commands/stream_words.h"
#include "types/stream_errors.h"

namespace scoria::commands {
namespace {

// What follows XGROUP CREATE and XGROUP SETID.
struct Placement {
  std::string_view key;
  std::string_view group;
  std::string_view id;
  GroupPosition at = {};
  bool make_stream = false;
};

absl::StatusOr<Placement> TakePlacement(Call& call, bool creating) {
  Args& args = call.args;
  Placement placement{args.Bytes(), args.Bytes(), args.Bytes()};
  while (!args.done()) {
    if (creating && args.Flag("MKSTREAM")) {
      placement.make_stream = true;
    } else if (args.left() >= 2 && args.Flag("ENTRIESREAD")) {
      const int64_t read = args.Int64();
      if (read < -1) return errors::Invalid("value for ENTRIESREAD must be positive or -1");
      placement.at.entries_read = read >= 0 ? std::optional<uint64_t>(read) : std::nullopt;
    } else {
      return BadSubcommand(call);
    }
  }
  SCORIA_RETURN_IF_ERROR(args.status());

  if (call.words.size() > (creating ? 8 : 7)) args.Fail(BadSubcommand(call));
  if (placement.id != "$") {
    placement.at.last_delivered = creating ? ToId(args, placement.id) : ToBound(args, placement.id);
  }
  if (args.status().ok()) return placement;
  const absl::Status found = call.As<Streams>().XInfo(placement.key).status();
  if (absl::IsNotFound(found)) {
    return placement.make_stream ? args.status() : errors::NoStreamForGroup();
  }
  return AfterGroup(call, placement.key, placement.group,
                    creating ? args.status() : errors::NoGroup(placement.key, placement.group),
                    args.status());
}

absl::Status XGroupCreate(Call& call) {
  SCORIA_ASSIGN_OR_RETURN(const Placement to, TakePlacement(call, /*creating=*/true));
  Streams streams = call.As<Streams>();
  return call.Ok(to.make_stream ? streams.XGroupCreateWithStream(to.key, to.group, to.at)
                                : streams.XGroupCreate(to.key, to.group, to.at));
}

absl::Status XGroupSetId(Call& call) {
  SCORIA_ASSIGN_OR_RETURN(const Placement to, TakePlacement(call, /*creating=*/false));
  return call.Ok(call.As<Streams>().XGroupSetId(to.key, to.group, to.at));
}

absl::Status XGroupDestroy(Call& call) {
  const Names words = call.args.Rest();
  return call.Integer(call.As<Streams>().XGroupDestroy(words[0], words[1]));
}

absl::Status XGroupCreateConsumer(Call& call) {
  const Names words = call.args.Rest();
  return call.Integer(call.As<Streams>().XGroupCreateConsumer(words[0], {words[1], words[2]}));
}

absl::Status XGroupDelConsumer(Call& call) {
  const Names words = call.args.Rest();
  return call.Integer(call.As<Streams>().XGroupDelConsumer(words[0], {words[1], words[2]}));
}

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"xgroup", -2, 0, {}, nullptr, "subcommand ...", "Manages consumer groups.", "O(1)"},
    {"xgroup|create", -5, kWrite | kBlind, kSubcommandKey, XGroupCreate,
     "key group id | $ [MKSTREAM] [ENTRIESREAD count]", "Creates a group that reads after an id."},
    {"xgroup|setid", -5, kWrite | kBlind, kSubcommandKey, XGroupSetId,
     "key group id | $ [ENTRIESREAD count]", "Moves a group to read after another id."},
    {"xgroup|destroy", 4, kWrite | kBlind, kSubcommandKey, XGroupDestroy, "key group",
     "Deletes a group.",
     "O(consumers + pending entries)"},
    {"xgroup|createconsumer", 5, kWrite | kBlind, kSubcommandKey, XGroupCreateConsumer,
     "key group consumer", "Adds a consumer to a group."},
    {"xgroup|delconsumer", 5, kWrite | kBlind, kSubcommandKey, XGroupDelConsumer,
     "key group consumer",
     "Deletes a consumer and its pending entries.", "O(its pending entries)"},
    HelpRow("xgroup|help"),
};
// clang-format on

}  // namespace

CommandGroup StreamGroupCommands() { return {"stream", kCommands}; }

}  // namespace scoria::commands
