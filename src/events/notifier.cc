#include "events/notifier.h"

#include "util/text.h"

namespace scoria::events {
namespace {

using Flags = Notifier::Flags;

// A letter's position is its bit. Nothing is evicted and there are no modules or arrays, so e, d
// and a never occur, as in a Redis that has none of those.
constexpr std::string_view kLetters = "g$lshzxetdanocKEm";
// The letters of store::EventClass, as far as it has them.
constexpr std::string_view kLetterOfClass = "g$lshzttxnoc";
static_assert(kLetterOfClass.size() == static_cast<size_t>(store::EventClass::kSilent));

constexpr Flags Bit(char letter) { return Flags{1} << kLetters.find(letter); }
constexpr Flags kMisses = Bit('m');
constexpr Flags kAll = Bit('n') - 1;

Flags BitOf(const store::Change& change) {
  const auto number = static_cast<size_t>(change.kind);
  return number < kLetterOfClass.size() ? Bit(kLetterOfClass[number]) : 0;
}

}  // namespace

absl::StatusOr<Flags> Notifier::Parse(std::string_view letters) {
  Flags flags = 0;
  for (const char letter : letters) {
    if (letter != 'A' && kLetters.find(letter) == std::string_view::npos) {
      return absl::InvalidArgumentError(
          Cat("Invalid event class character. Use 'A", kLetters, "'."));
    }
    flags |= letter == 'A' ? kAll : Bit(letter);
  }
  return flags;
}

std::string Notifier::Format(Flags flags) {
  std::string letters;
  if ((flags & kAll) == kAll) {
    letters.assign(1, 'A');
    flags &= ~kAll;
  }
  for (const char letter : kLetters) {
    if ((flags & Bit(letter)) != 0) letters += letter;
  }
  return letters;
}

void Notifier::Set(Flags flags) {
  observer_.AddInterest(int{flags != 0} - int{flags_.exchange(flags) != 0});
}

void Notifier::Announce(absl::Span<const store::Change> changes, store::Ticket ticket) {
  const Flags flags = flags_;
  if (flags == 0 || broker_.idle()) return;
  for (const store::Change& change : changes) {
    if ((flags & BitOf(change)) != 0) Publish(flags, change.db, change.key, change.event, ticket);
  }
}

bool Notifier::wants_misses() const { return (flags_ & kMisses) != 0 && !broker_.idle(); }

void Notifier::AnnounceMiss(int db, std::string_view key, store::Ticket ticket) {
  Publish(flags_, db, key, "keymiss", ticket);
}

void Notifier::Publish(Flags flags, int db, std::string_view key, std::string_view event,
                       store::Ticket ticket) {
  if ((flags & Bit('K')) != 0) {
    broker_.Publish(Topic::kChannel, Cat("__keyspace@", db, "__:", key), event, ticket);
  }
  if ((flags & Bit('E')) != 0) {
    broker_.Publish(Topic::kChannel, Cat("__keyevent@", db, "__:", event), key, ticket);
  }
}

}  // namespace scoria::events
