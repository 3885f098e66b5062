#include "server/client.h"

#include <algorithm>

#include "server/clock.h"
#include "util/text.h"

namespace scoria::server {
namespace {

// Enough for HELLO with all its options.
constexpr resp::RequestParser::Limits kUnauthenticatedLimits{.words = 10,
                                                             .word_bytes = 16 << 10,
                                                             .request_bytes = 256 << 10,
                                                             .parse_ahead = false,
                                                             .excess = "unauthenticated"};
// Replies that a stranger may be sent, so that one who never reads cannot fill the disk.
constexpr uint64_t kMaxUnauthenticatedOutput = uint64_t{256} << 10;

}  // namespace

Client::Turn::Turn(Client& client, resp::RequestParser& parser, const resp::Reply& reply)
    : client_(client) {
  client.parser_ = &parser;
  client.reply_ = &reply;
  client.paused_ = false;
  client.recorder_.Restart();
  if (client.epoch_ != client.shared_.epoch) client.Refresh();
  client.MarkBusy();
}

Client::Turn::~Turn() { client_.Publish(/*busy=*/false); }

Client::Client(Shared& shared, const Transport& transport)
    : shared_(shared),
      transport_(transport),
      id_(shared.next_client_id++),
      connected_at_(SteadyNanos()),
      session_(*shared.instance, shared.table, this),
      user_(shared.users.Find(kDefaultUser)),
      authenticated_(user_->open()),
      labels_{.user = user_->name()},
      activity_{.at = connected_at_} {}

Client::~Client() { Unlist(); }

void Client::Join() { shared_.clients.Add(*this); }

void Client::Leave() {
  if (mailbox().overflowed()) shared_.stats.Local().Add(Counter::kOverflowedClients);
  Unlist();
}

void Client::Unlist() {
  shared_.clients.Remove(*this);
  if (monitoring_) shared_.monitors.Remove(*this);
}

void Client::Refresh() {
  epoch_ = shared_.epoch;
  settings_ = shared_.settings();
  recorder_.Configure(*settings_);
  mailbox().set_limit(settings_->push_buffer_limit);
  if (std::shared_ptr<const User> user = shared_.users.Find(user_->name())) {
    user_ = std::move(user);
  } else {
    Become(std::make_shared<const User>(user_->name(), shared_.table, false), false);
    Quit();
  }
  LimitRequests();
}

void Client::LimitRequests() {
  parser_->set_limits(authenticated()
                          ? resp::RequestParser::Limits{.word_bytes = settings_->proto_max_bulk_len,
                                                        .request_bytes = static_cast<size_t>(
                                                            settings_->client_query_buffer_limit)}
                          : kUnauthenticatedLimits);
}

void Client::Become(std::shared_ptr<const User> user, bool authenticated) {
  user_ = std::move(user);
  authenticated_ = authenticated;
  SetLabel(&Labels::user, user_->name());
  LimitRequests();
}

absl::Status Client::Authenticate(std::string_view name, std::string_view password) {
  std::shared_ptr<const User> user = shared_.users.Find(name);
  if (!user || !user->Accepts(password)) {
    LogDenial(Denial::kAuth, "AUTH", name);
    return absl::UnauthenticatedError(
        "WRONGPASS invalid username-password pair or user is disabled.");
  }
  Become(std::move(user), true);
  return absl::OkStatus();
}

void Client::Reset() {
  const std::shared_ptr<const User> user = shared_.users.Find(kDefaultUser);
  Become(user, user->open());
  SetLabel(&Labels::name, "");
  no_evict = no_touch = false;
  if (monitoring_.exchange(false)) shared_.monitors.Remove(*this);
}

void Client::StartMonitoring() {
  monitoring_ = true;
  shared_.monitors.Add(*this);
}

absl::Status Client::Admit(const Command& command, Names words) {
  if (epoch_ != shared_.epoch.load(std::memory_order_acquire)) Refresh();
  if (!authenticated() && !command.spec->Has(commands::kNoAuth)) {
    return absl::UnauthenticatedError("NOAUTH Authentication required.");
  }
  if (const std::optional<Denial> denial = user_->Check(command, words)) return Deny(*denial);
  if (shared_.pause.mode() != Pause::Mode::kNone && IsPaused(command)) {
    paused_ = true;
    return WouldBlock();
  }
  if (!recorder_.in_script()) last_command_ = &command;
  recorder_.Admitted(command);
  return absl::OkStatus();
}

void Client::Ran(const Command& command, Names words, const absl::Status& status) {
  ++commands_;
  if (!recorder_.in_script()) last_command_ = &command;
  recorder_.Ran(command, words, status);
}

bool Client::IsPaused(const Command& command) {
  const std::string_view name = command.spec->name;
  if (recorder_.in_exec() || recorder_.in_script() || name == "client|unpause") return false;
  if (shared_.pause.mode() == Pause::Mode::kAll || command.spec->CountsAsWrite()) return true;
  return name == "exec" && session_.queue() &&
         std::ranges::any_of(session_.queue()->items,
                             [](const auto& item) { return item.command->spec->CountsAsWrite(); });
}

void Client::Offload(std::function<void()> task) {
  MarkBusy();
  if (!paused_) {
    shared_.offload(std::move(task));
    return;
  }
  shared_.pause.Await([&shared = shared_, task = std::move(task)] { shared.offload(task); });
}

absl::Status Client::Deny(const Denial& denial) {
  LogDenial(denial.reason, denial.object, user_->name());
  const std::string cause = Explain(denial, *user_, /*detailed=*/false);
  if (denial.reason == Denial::kSortPattern) return absl::PermissionDeniedError(cause);
  if (!recorder_.in_exec() || recorder_.in_script())
    return absl::PermissionDeniedError("NOPERM " + cause);
  const char* const lacking = denial.reason == Denial::kKey
                                  ? "touch the specified keys"
                                  : "access one of the channels used as arguments";
  return absl::PermissionDeniedError(Cat(
      "NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC "
      "call. This command is no longer allowed for the following reason: no permission to ",
      denial.reason == Denial::kCommand ? "execute the command or subcommand" : lacking));
}

void Client::LogDenial(Denial::Reason reason, std::string_view object, std::string_view user) {
  // Indexed by reason.
  static constexpr std::pair<std::string_view, Counter> kKinds[] = {
      {"command", Counter::kDeniedCommand},
      {"key", Counter::kDeniedKey},
      {"key", Counter::kDeniedKey},
      {"channel", Counter::kDeniedChannel},
      {"auth", Counter::kDeniedAuth}};
  shared_.stats.Local().Add(kKinds[reason].second);
  const char* const outer = session_.queue() ? "multi" : "toplevel";
  Publish();
  shared_.denials.Add({kKinds[reason].first, recorder_.in_script() ? "lua" : outer,
                       std::string(object), std::string(user)},
                      Describe(), settings_->acllog_max_len);
}

void Client::Publish(bool busy) {
  const std::optional<commands::Session::Queue>& queue = session_.queue();
  const events::Tracker& tracker = session_.tracker();
  const Activity activity{.at = recorder_.now(),
                          .last_command = last_command_,
                          .commands = commands_,
                          .db = session_.context().db,
                          .protocol = reply_->protocol(),
                          .queued = queue ? std::ssize(queue->items) : -1,
                          .queued_bytes = queue ? queue->bytes : 0,
                          .watched = session_.watch().keys().size(),
                          .input_bytes = parser_->buffered(),
                          .output_bytes = reply_->mark(),
                          .redirect = tracker.on() ? tracker.options().redirect_id : -1,
                          .blocked = session_.blocked(),
                          .busy = busy};
  if (!authenticated() && activity.output_bytes > kMaxUnauthenticatedOutput) Kill();
  const std::lock_guard lock(lock_);
  activity_ = activity;
}

void Client::MarkBusy() {
  const std::lock_guard lock(lock_);
  activity_.busy = true;
}

void Client::SetLabel(std::string Labels::* label, std::string_view text) {
  const std::lock_guard lock(lock_);
  labels_.*label = text;
}

Client::Labels Client::labels() const {
  const std::lock_guard lock(lock_);
  return labels_;
}

Client::Activity Client::activity() const {
  Activity last;
  {
    const std::lock_guard lock(lock_);
    last = activity_;
  }
  last.channels = session_.subscriber().count(events::Topic::kChannel);
  last.patterns = session_.subscriber().count(events::Topic::kPattern);
  last.shard_channels = session_.subscriber().count(events::Topic::kShard);
  last.output_bytes += mailbox().bytes();
  return last;
}

std::string Client::Describe() const {
  const Labels names = labels();
  const Activity last = activity();
  const std::pair<char, bool> letters[] = {{'O', monitoring_},        {'P', last.subscribed()},
                                           {'x', last.queued >= 0},   {'b', last.blocked},
                                           {'t', last.redirect >= 0}, {'U', peer().unix_socket},
                                           {'e', no_evict},           {'T', no_touch}};
  std::string flags;
  for (const auto& [letter, applies] : letters) flags.append(applies ? 1 : 0, letter);
  const int64_t now = SteadyNanos();
  return Cat(
      "id=", id_, " addr=", peer().address, " laddr=", peer().local_address,
      " fd=", peer().descriptor, " name=", names.name,
      " age=", (now - connected_at_) / kNanosPerSecond, " idle=", (now - last.at) / kNanosPerSecond,
      " flags=", flags.empty() ? "N" : flags, " db=", last.db, " sub=", last.channels,
      " psub=", last.patterns, " ssub=", last.shard_channels, " multi=", last.queued,
      " watch=", last.watched, " qbuf=", last.input_bytes, " multi-mem=", last.queued_bytes,
      " omem=", last.output_bytes,
      " tot-mem=", sizeof(Client) + last.input_bytes + last.queued_bytes + last.output_bytes,
      " cmd=",
      last.last_command != nullptr ? last.last_command->spec->name : std::string_view("NULL"),
      " user=", names.user, " redir=", last.redirect, " resp=", last.protocol,
      " lib-name=", names.library, " lib-ver=", names.library_version,
      " tot-net-in=", transport_.progress().received.load(),
      " tot-net-out=", transport_.progress().sent.load(), " tot-cmds=", last.commands);
}

}  // namespace scoria::server
