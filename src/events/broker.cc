#include "events/broker.h"

#include "resp/reply.h"
#include "util/glob.h"
#include "util/text.h"

namespace scoria::events {
namespace {

std::shared_ptr<const Message> Push(std::initializer_list<std::string_view> items) {
  resp::Reply encoded;
  encoded.BulkArray(items);
  return std::make_shared<const Message>(
      Message{"*", ">", std::string(encoded.bytes().substr(1)), /*is_push=*/true});
}

}  // namespace

template <class Visit>
uint64_t Broker::ForEachAudience(Topic topic, std::string_view channel, Visit visit) {
  if (idle()) return 0;
  const std::shared_lock lock(mutex_);
  uint64_t audience = 0;
  if (const auto found = TableOf(topic).find(ToAbsl(channel)); found != TableOf(topic).end()) {
    visit(nullptr, found->second);
    audience += found->second.size();
  }
  if (topic == Topic::kShard) return audience;
  for (const auto& [pattern, mailboxes] : TableOf(Topic::kPattern)) {
    if (!GlobMatch(pattern, channel)) continue;
    visit(&pattern, mailboxes);
    audience += mailboxes.size();
  }
  return audience;
}

uint64_t Broker::Publish(Topic topic, std::string_view channel, std::string_view payload,
                         store::Ticket ticket) {
  return ForEachAudience(topic, channel, [&](const std::string* pattern, const Mailboxes& all) {
    const std::shared_ptr<const Message> message =
        pattern != nullptr
            ? Push({"pmessage", *pattern, channel, payload})
            : Push({topic == Topic::kShard ? "smessage" : "message", channel, payload});
    for (Mailbox* const mailbox : all) mailbox->Deliver(message, ticket);
  });
}

uint64_t Broker::Audience(Topic topic, std::string_view channel) {
  return ForEachAudience(topic, channel, [](const std::string*, const Mailboxes&) {});
}

std::vector<std::string> Broker::Names(Topic topic, std::optional<std::string_view> pattern) {
  const std::shared_lock lock(mutex_);
  std::vector<std::string> names;
  for (const auto& [name, mailboxes] : TableOf(topic)) {
    if (!pattern || GlobMatch(*pattern, name)) names.push_back(name);
  }
  return names;
}

size_t Broker::CountNames(Topic topic) {
  const std::shared_lock lock(mutex_);
  return TableOf(topic).size();
}

size_t Broker::CountSubscribers(Topic topic, std::string_view name) {
  const std::shared_lock lock(mutex_);
  const auto found = TableOf(topic).find(ToAbsl(name));
  return found == TableOf(topic).end() ? 0 : found->second.size();
}

void Subscriber::Add(Topic topic, std::string_view name) {
  if (!names_[static_cast<size_t>(topic)].emplace(name).second) return;
  const std::lock_guard lock(broker_.mutex_);
  broker_.TableOf(topic)[ToAbsl(name)].insert(&mailbox_);
  Count(topic, 1);
}

void Subscriber::Remove(Topic topic, std::string_view name) {
  NameSet& names = names_[static_cast<size_t>(topic)];
  const auto own = names.find(name);
  if (own == names.end()) return;
  const std::lock_guard lock(broker_.mutex_);
  const auto found = broker_.TableOf(topic).find(*own);
  found->second.erase(&mailbox_);
  if (found->second.empty()) broker_.TableOf(topic).erase(found);
  names.erase(own);
  Count(topic, -1);
}

void Subscriber::Clear() {
  for (const Topic topic : {Topic::kChannel, Topic::kPattern, Topic::kShard}) {
    while (!names(topic).empty()) Remove(topic, *names(topic).begin());
  }
}

void Subscriber::Count(Topic topic, int change) {
  counts_[static_cast<size_t>(topic)] += change;
  total_ += change;
  broker_.subscriptions_ += change;
}

}  // namespace scoria::events
