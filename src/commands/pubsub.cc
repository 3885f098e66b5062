#include "commands/help.h"
#include "commands/session.h"
#include "events/hub.h"
#include "store/edit.h"
#include "types/instance.h"

namespace scoria::commands {
namespace {

using events::Topic;
using enum Topic;

events::Broker& BrokerOf(const Call& call) { return call.context.instance->events().broker(); }

void Confirm(Call& call, Topic topic, std::optional<std::string_view> name) {
  const events::Subscriber& subscriber = call.session.subscriber();
  call.reply.Push(3);
  call.reply.Bulk(call.spec.name);
  call.reply.BulkOrNull(name);
  call.reply.Count(topic == kShard ? subscriber.count(kShard)
                                   : subscriber.count(kChannel) + subscriber.count(kPattern));
}

template <Topic kTopic>
absl::Status Subscribe(Call& call) {
  for (const std::string_view name : call.args.Rest()) {
    call.session.subscriber().Add(kTopic, name);
    Confirm(call, kTopic, name);
  }
  return absl::OkStatus();
}

template <Topic kTopic>
absl::Status Unsubscribe(Call& call) {
  events::Subscriber& subscriber = call.session.subscriber();
  const Names given = call.args.Rest();
  std::vector<std::string> names(given.begin(), given.end());
  if (names.empty()) names.assign(subscriber.names(kTopic).begin(), subscriber.names(kTopic).end());
  if (names.empty()) Confirm(call, kTopic, std::nullopt);
  for (const std::string& name : names) {
    const bool was_subscribed = subscriber.active();
    subscriber.Remove(kTopic, name);
    // What was published up to now precedes the confirmation, but cannot go inside EXEC's reply.
    if (was_subscribed && call.context.edit == nullptr) {
      uint64_t& unlogged = *call.context.unlogged;
      unlogged = std::max(unlogged, call.session.WriteMail(call.reply, /*subscribed=*/true));
    }
    Confirm(call, kTopic, name);
  }
  return absl::OkStatus();
}

template <Topic kTopic>
absl::Status Publish(Call& call) {
  const std::string_view channel = call.args.Bytes();
  const std::string_view payload = call.args.Bytes();
  events::Broker& broker = BrokerOf(call);
  if (call.context.edit == nullptr) {
    call.reply.Count(broker.Publish(kTopic, channel, payload, /*ticket=*/0));
    return absl::OkStatus();
  }
  const uint64_t audience = broker.Audience(kTopic, channel);
  if (audience != 0) {
    call.context.edit->OnCommit([&broker, channel = std::string(channel),
                                 payload = std::string(payload)](store::Ticket ticket) {
      broker.Publish(kTopic, channel, payload, ticket);
    });
  }
  call.reply.Count(audience);
  return absl::OkStatus();
}

template <Topic kTopic>
absl::Status Channels(Call& call) {
  if (call.args.left() > 1) return BadSubcommand(call);
  std::optional<std::string_view> pattern;
  if (!call.args.done()) pattern = call.args.Bytes();
  call.reply.BulkArray(BrokerOf(call).Names(kTopic, pattern));
  return absl::OkStatus();
}

template <Topic kTopic>
absl::Status NumSub(Call& call) {
  call.reply.Array(2 * call.args.left());
  for (const std::string_view channel : call.args.Rest()) {
    call.reply.Bulk(channel);
    call.reply.Count(BrokerOf(call).CountSubscribers(kTopic, channel));
  }
  return absl::OkStatus();
}

absl::Status NumPat(Call& call) {
  call.reply.Count(BrokerOf(call).CountNames(kPattern));
  return absl::OkStatus();
}

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"subscribe", -2, kNoScript, {}, Subscribe<kChannel>, "channel [channel ...]",
     "Listens to channels.", "O(channels)"},
    {"psubscribe", -2, kNoScript, {}, Subscribe<kPattern>, "pattern [pattern ...]",
     "Listens to the channels that match glob patterns.", "O(patterns)"},
    {"ssubscribe", -2, kNoScript, {}, Subscribe<kShard>, "shardchannel [shardchannel ...]",
     "Listens to shard channels.", "O(channels)"},
    {"unsubscribe", -1, kNoScript, {}, Unsubscribe<kChannel>, "[channel ...]",
     "Stops listening to the channels, or to all.", "O(channels)"},
    {"punsubscribe", -1, kNoScript, {}, Unsubscribe<kPattern>, "[pattern ...]",
     "Stops listening to the patterns, or to all.", "O(patterns)"},
    {"sunsubscribe", -1, kNoScript, {}, Unsubscribe<kShard>, "[shardchannel ...]",
     "Stops listening to the shard channels, or to all.", "O(channels)"},
    {"publish", 3, kFast | kLikeWrite, {}, Publish<kChannel>, "channel message",
     "Sends a message to a channel's listeners, and counts them.", "O(listeners + all patterns)",
     "In a transaction or script it is sent at the end, after the keyspace notifications."},
    {"spublish", 3, kFast | kLikeWrite, {}, Publish<kShard>, "shardchannel message",
     "Sends a message to a shard channel's listeners, and counts them.", "O(listeners)"},
    {"pubsub", -2, 0, {}, nullptr, "subcommand", "Describes the subscriptions.", "See each"},
    {"pubsub|channels", -2, 0, {}, Channels<kChannel>, "[pattern]",
     "Lists the channels that have listeners.", "O(all channels)"},
    {"pubsub|shardchannels", -2, 0, {}, Channels<kShard>, "[pattern]",
     "Lists the shard channels that have listeners.", "O(all shard channels)"},
    {"pubsub|numsub", -2, 0, {}, NumSub<kChannel>, "[channel ...]",
     "Counts each channel's listeners, leaving out patterns.", "O(channels)"},
    {"pubsub|shardnumsub", -2, 0, {}, NumSub<kShard>, "[shardchannel ...]",
     "Counts each shard channel's listeners.", "O(channels)"},
    {"pubsub|numpat", 2, 0, {}, NumPat, "", "Counts the distinct patterns that are listened to."},
    HelpRow("pubsub|help"),
};
// clang-format on

}  // namespace

CommandGroup PubSubCommands() { return {"pubsub", kCommands}; }

}  // namespace scoria::commands
