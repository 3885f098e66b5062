#include "commands/help.h"
#include "server/client.h"
#include "server/server_commands.h"
#include "util/text.h"

// The CLIENT subcommands that decide what a connection is sent, and when.
namespace scoria::server {
namespace {

using commands::Call;
using commands::CommandSpec;
using events::TrackingOptions;
using Mode = TrackingOptions::Mode;
using enum commands::Flag;

// Null if there is no such client.
std::shared_ptr<events::Mailbox> MailboxOf(const Call& call, int64_t id) {
  std::shared_ptr<events::Mailbox> mailbox;
  Shared::Of(call).clients.ForEach([&](Client& client) {
    if (std::cmp_equal(client.id(), id)) mailbox = client.session().mailbox();
  });
  return mailbox;
}

absl::Status Unblock(Call& call) {
  if (call.args.left() > 2) return commands::BadSubcommand(call);
  const bool fail = call.args.left() == 2 && !EqualsIgnoreCase(call.words[3], "TIMEOUT");
  if (fail && !EqualsIgnoreCase(call.words[3], "ERROR")) {
    return errors::Invalid("CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
  }
  const int64_t id = call.args.Int64();
  SCORIA_RETURN_IF_ERROR(call.args.status());
  const std::shared_ptr<events::Mailbox> mailbox = MailboxOf(call, id);
  const std::shared_ptr<events::Waiter> waiter = mailbox ? mailbox->waiter() : nullptr;
  const absl::Status cause =
      fail ? absl::CancelledError("UNBLOCKED client unblocked via CLIENT UNBLOCK") : absl::Status();
  call.reply.Count(waiter && waiter->Cancel(cause) ? 1 : 0);
  return absl::OkStatus();
}

absl::Status SetReplies(Call& call) {
  using enum commands::Session::Replies;
  if (call.args.Flag("ON")) {
    call.session.set_replies(kOn);
  } else if (call.args.Flag("OFF")) {
    call.session.set_replies(kOff);
  } else if (call.args.Flag("SKIP")) {
    if (call.session.replies() != kOff) call.session.set_replies(kSkipThisAndNext);
  } else {
    return errors::Syntax();
  }
  return call.Ok();
}

absl::Status CheckPrefixes(const std::set<std::string>& existing, Names added) {
  const auto check = [](std::string_view a, std::string_view b, std::string_view which) {
    if (!a.starts_with(b) && !b.starts_with(a)) return absl::OkStatus();
    return errors::Invalid(Cat("Prefix '", a, "' overlaps with ", which, " prefix '", b,
                               "'. Prefixes for a single client must not overlap."));
  };
  for (size_t index = 0; index < added.size(); ++index) {
    for (const std::string& other : existing) {
      SCORIA_RETURN_IF_ERROR(check(added[index], other, "an existing"));
    }
    for (const std::string_view other : added.subspan(index + 1)) {
      SCORIA_RETURN_IF_ERROR(check(added[index], other, "another provided"));
    }
  }
  return absl::OkStatus();
}

struct TrackingRequest {
  TrackingOptions options;
  std::vector<std::string_view> prefixes;
  bool broadcast = false;
  bool opt_in = false;
  bool opt_out = false;
};

absl::Status StartTracking(events::Tracker& tracker, TrackingRequest request) {
  // Each prefix is compared with every other, and with every changed key.
  constexpr size_t kMaxPrefixes = 1024;
  constexpr std::string_view kRestart =
      " before disabling tracking for this client, and then re-enabling it with a different mode.";
  auto& [options, prefixes, broadcast, opt_in, opt_out] = request;
  const TrackingOptions& old = tracker.options();
  if (!broadcast && !prefixes.empty()) {
    return errors::Invalid("PREFIX option requires BCAST mode to be enabled");
  }
  if (tracker.on() && broadcast != (old.mode == Mode::kBroadcast)) {
    return errors::Invalid(Cat("You can't switch BCAST mode on/off", kRestart));
  }
  if (broadcast && (opt_in || opt_out)) {
    return errors::Invalid("OPTIN and OPTOUT are not compatible with BCAST");
  }
  if (opt_in && opt_out)
    return errors::Invalid("You can't specify both OPTIN mode and OPTOUT mode");
  if ((opt_in && old.mode == Mode::kOptOut) || (opt_out && old.mode == Mode::kOptIn)) {
    return errors::Invalid(Cat("You can't switch OPTIN/OPTOUT mode", kRestart));
  }
  if (old.prefixes.size() + prefixes.size() > kMaxPrefixes) {
    return errors::Invalid(Cat("a client may track at most ", kMaxPrefixes, " prefixes"));
  }
  SCORIA_RETURN_IF_ERROR(CheckPrefixes(old.prefixes, prefixes));
  if (broadcast && prefixes.empty()) prefixes.emplace_back();
  for (const std::string_view prefix : prefixes) options.prefixes.emplace(prefix);
  if (broadcast) options.mode = Mode::kBroadcast;
  if (opt_in) options.mode = Mode::kOptIn;
  if (opt_out) options.mode = Mode::kOptOut;
  tracker.Start(std::move(options));
  return absl::OkStatus();
}

absl::Status SetTracking(Call& call) {
  commands::Args& args = call.args;
  const std::string_view state = args.Bytes();
  TrackingRequest request;
  TrackingOptions& options = request.options;
  while (!args.done()) {
    if (args.left() > 1 && args.Flag("REDIRECT")) {
      if (options.redirect) {
        return errors::Invalid("A client can only redirect to a single other client");
      }
      options.redirect_id = args.Int64();
      SCORIA_RETURN_IF_ERROR(args.status());
      options.redirect = MailboxOf(call, options.redirect_id);
      if (!options.redirect) {
        return errors::Invalid("The client ID you want redirect to does not exist");
      }
    } else if (args.Flag("PREFIX")) {
      request.prefixes.push_back(args.Bytes());
    } else if (args.Flag("BCAST")) {
      request.broadcast = true;
    } else if (args.Flag("OPTIN")) {
      request.opt_in = true;
    } else if (args.Flag("OPTOUT")) {
      request.opt_out = true;
    } else if (args.Flag("NOLOOP")) {
      options.no_loop = true;
    } else {
      args.FailSyntax();
    }
  }
  SCORIA_RETURN_IF_ERROR(args.Finish());
  events::Tracker& tracker = call.session.tracker();
  if (EqualsIgnoreCase(state, "ON")) return call.Ok(StartTracking(tracker, std::move(request)));
  if (!EqualsIgnoreCase(state, "OFF")) return errors::Syntax();
  tracker.Stop();
  return call.Ok();
}

absl::Status Caching(Call& call) {
  events::Tracker& tracker = call.session.tracker();
  if (!tracker.on()) {
    return errors::Invalid(
        "CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or "
        "OPTOUT mode enabled");
  }
  const bool yes = call.args.Flag("YES");
  if (!yes && !call.args.Flag("NO")) return errors::Syntax();
  if (tracker.options().mode != (yes ? Mode::kOptIn : Mode::kOptOut)) {
    return errors::Invalid(Cat("CLIENT CACHING ", yes ? "YES" : "NO",
                               " is only valid when tracking is enabled in ",
                               yes ? "OPTIN" : "OPTOUT", " mode."));
  }
  tracker.set_excepted(true);
  return call.Ok();
}

absl::Status GetRedir(Call& call) {
  const events::Tracker& tracker = call.session.tracker();
  call.reply.Integer(tracker.on() ? tracker.options().redirect_id : -1);
  return absl::OkStatus();
}

absl::Status TrackingInfo(Call& call) {
  const events::Tracker& tracker = call.session.tracker();
  const TrackingOptions& options = tracker.options();
  const bool opt_in = options.mode == Mode::kOptIn;
  std::vector<std::string_view> flags = {tracker.on() ? "on" : "off"};
  if (options.mode == Mode::kBroadcast) flags.emplace_back("bcast");
  if (opt_in || options.mode == Mode::kOptOut) flags.emplace_back(opt_in ? "optin" : "optout");
  if (tracker.excepted()) flags.emplace_back(opt_in ? "caching-yes" : "caching-no");
  if (options.no_loop) flags.emplace_back("noloop");
  if (options.redirect && options.redirect->hung_up()) flags.emplace_back("broken_redirect");
  call.reply.Map(3);
  call.reply.Bulk("flags");
  call.reply.Set(flags.size());
  for (const std::string_view flag : flags) call.reply.Bulk(flag);
  call.reply.Bulk("redirect");
  SCORIA_RETURN_IF_ERROR(GetRedir(call));
  call.reply.Bulk("prefixes");
  call.reply.BulkArray(options.prefixes);
  return absl::OkStatus();
}

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"client|unblock", -3, kAdmin | kDangerous | kNoScript, {}, Unblock, "id [TIMEOUT | ERROR]",
     "Ends another client's blocking command.", "O(clients)"},
    {"client|reply", 3, kNoScript | kNoMulti, {}, SetReplies, "ON | OFF | SKIP",
     "Turns this connection's replies on or off, or skips the next.", "O(1)",
     "Is refused inside MULTI."},
    {"client|tracking", -3, kNoScript, {}, SetTracking,
     "ON | OFF [REDIRECT id] [BCAST] [PREFIX prefix ...] [OPTIN | OPTOUT] [NOLOOP]",
     "Asks to be told when keys that this client may have cached change.", "O(prefixes)",
     "A message names one key. SWAPDB invalidates everything. With NOLOOP a key stays tracked after "
     "the client's own write."},
    {"client|caching", 3, kNoScript, {}, Caching, "YES | NO",
     "Says whether the next command's keys are tracked, under OPTIN or OPTOUT."},
    {"client|getredir", 2, kNoScript, {}, GetRedir, "",
     "Tells which client gets this one's invalidations."},
    {"client|trackinginfo", 2, kNoScript, {}, TrackingInfo, "",
     "Describes this client's tracking.", "O(prefixes)"},
};
// clang-format on

}  // namespace

commands::CommandGroup PushCommands() { return {"connection", kCommands}; }

}  // namespace scoria::server
