#include "commands/help.h"
#include "commands/stream_handlers.h"
#include "commands/stream_words.h"
#include "types/stream_errors.h"

namespace scoria::commands::streams {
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

}  // namespace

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

}  // namespace scoria::commands::streams
