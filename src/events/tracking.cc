#include "events/tracking.h"

#include <algorithm>

#include "events/waiters.h"
#include "util/text.h"

namespace scoria::events {
namespace {

using store::EventClass;
using Mode = TrackingOptions::Mode;

constexpr size_t kEntryBytes = 80;
constexpr std::string_view kResp2Head = "*3\r\n$7\r\nmessage\r\n$20\r\n__redis__:invalidate\r\n";
constexpr std::string_view kResp3Head = ">2\r\n$10\r\ninvalidate\r\n";

thread_local const Tracker* acting = nullptr;

std::shared_ptr<const Message> Invalidation(std::string_view key) {
  return std::make_shared<const Message>(Message{std::string(kResp2Head), std::string(kResp3Head),
                                                 Cat("*1\r\n$", key.size(), "\r\n", key, "\r\n"),
                                                 /*is_push=*/true});
}

std::shared_ptr<const Message> InvalidationOfAll() {
  return std::make_shared<const Message>(
      Message{Cat(kResp2Head, "$-1\r\n"), Cat(kResp3Head, "_\r\n"), "", /*is_push=*/true});
}

}  // namespace

void Tracking::Invalidate(absl::Span<const store::Change> changes, store::Ticket ticket) {
  if (count_ == 0) return;
  const std::lock_guard lock(mutex_);
  const auto is_wholesale = [](const store::Change& change) {
    return change.kind == EventClass::kFlush || change.kind == EventClass::kSwap;
  };
  if (std::ranges::any_of(changes, is_wholesale)) {
    const std::shared_ptr<const Message> message = InvalidationOfAll();
    for (const auto& [id, tracker] : trackers_) tracker->Send(message, ticket);
    ForgetAll();
    return;
  }
  const bool spared = acting != nullptr && acting->options_.no_loop && !Waiters::Serving();
  const store::Change* previous = nullptr;
  for (const store::Change& change : changes) {
    const Tracker* const writer = spared && change.kind != EventClass::kExpired ? acting : nullptr;
    if (const auto entry = table_.find(change.key); entry != table_.end()) {
      Forget(entry, writer, ticket);
    }
    if (previous == nullptr || previous->key != change.key) Broadcast(change.key, writer, ticket);
    previous = &change;
  }
}

void Tracking::Remember(std::string_view key, uint64_t reader) {
  auto [entry, added] = table_.try_emplace(std::string(key));
  if (added) bytes_ += kEntryBytes + key.size();
  Readers& readers = entry->second;
  const auto place = std::ranges::lower_bound(readers, reader);
  if (place != readers.end() && *place == reader) return;
  readers.insert(place, reader);
  bytes_ += sizeof(reader);
  while (bytes_ > kMaxBytes) {
    const auto next = table_.upper_bound(std::string(key));
    Forget(next == table_.end() ? table_.begin() : next, nullptr, /*ticket=*/0);
  }
}

void Tracking::Forget(Table::iterator entry, const Tracker* writer, store::Ticket ticket) {
  auto& [key, readers] = *entry;
  const std::shared_ptr<const Message> message = Invalidation(key);
  bool writer_reads = false;
  for (const uint64_t id : readers) {
    const auto found = trackers_.find(id);
    if (found == trackers_.end()) continue;
    found->second == writer ? void(writer_reads = true) : found->second->Send(message, ticket);
  }
  bytes_ -= sizeof(uint64_t) * (readers.size() - (writer_reads ? 1 : 0));
  if (writer_reads) {
    // It was not told, and its transaction may have read the key after writing it.
    readers = {writer->id_};
  } else {
    bytes_ -= kEntryBytes + key.size();
    table_.erase(entry);
  }
}

void Tracking::Broadcast(const std::string& key, const Tracker* writer, store::Ticket ticket) {
  for (const auto& [prefix, trackers] : by_prefix_) {
    if (!key.starts_with(prefix)) continue;
    const std::shared_ptr<const Message> message = Invalidation(key);
    for (const Tracker* const tracker : trackers) {
      if (tracker != writer) tracker->Send(message, ticket);
    }
  }
}

void Tracking::ForgetAll() {
  table_.clear();
  bytes_ = 0;
}

Tracker::Acting::Acting(const Tracker& tracker) { acting = &tracker; }

Tracker::Acting::~Acting() { acting = nullptr; }

void Tracker::Start(TrackingOptions options) {
  const std::lock_guard lock(tracking_.mutex_);
  if (!on()) {
    id_ = ++tracking_.last_id_;
    tracking_.trackers_[id_] = this;
    ++tracking_.count_;
    tracking_.observer_.AddInterest(1);
  }
  for (const std::string& prefix : options.prefixes) tracking_.by_prefix_[prefix].insert(this);
  options.prefixes.merge(options_.prefixes);
  options_ = std::move(options);
}

void Tracker::Stop() {
  if (!on()) return;
  const std::lock_guard lock(tracking_.mutex_);
  for (const std::string& prefix : options_.prefixes) {
    const auto found = tracking_.by_prefix_.find(prefix);
    found->second.erase(this);
    if (found->second.empty()) tracking_.by_prefix_.erase(found);
  }
  tracking_.trackers_.erase(std::exchange(id_, 0));
  if (--tracking_.count_ == 0) tracking_.ForgetAll();
  tracking_.observer_.AddInterest(-1);
  options_ = {};
  excepted_ = false;
}

void Tracker::Reading(absl::Span<const std::string_view> keys) {
  if (options_.mode == Mode::kBroadcast || excepted_ != (options_.mode == Mode::kOptIn)) return;
  const std::lock_guard lock(tracking_.mutex_);
  for (const std::string_view key : keys) tracking_.Remember(key, id_);
}

void Tracker::Send(std::shared_ptr<const Message> message, store::Ticket ticket) const {
  if (options_.redirect == nullptr) {
    mailbox_.Deliver(std::move(message), ticket);
  } else if (!options_.redirect->hung_up()) {
    options_.redirect->Deliver(std::move(message), ticket);
  } else {
    mailbox_.Deliver(std::make_shared<const Message>(
        Message{.resp3_head =
                    Cat(">2\r\n$21\r\ntracking-redir-broken\r\n:", options_.redirect_id, "\r\n")}));
  }
}

}  // namespace scoria::events
