#include "events/notifier.h"

#include "util/text.h"

namespace scoria::events {
namespace {

using Flags = Notifier::Flags;

// A letter's position is its bit. Nothing is evicted and there are no modules or arrays, so e, d
// and a never occur, as in a Redis that has none of those.
constexpr std::string_view kLetters = "g$lshzxetdanKE";
// The letters of store::EventClass, up to kNew.
constexpr std::string_view kLetterOfClass = "g$lshztxn";
static_assert(kLetterOfClass.size() == static_cast<size_t>(store::EventClass::kNew) + 1);

constexpr Flags Bit(char letter) { return Flags{1} << kLetters.find(letter); }
constexpr Flags kAll = Bit('n') - 1;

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
    letters = "A";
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
  for (const auto& [db, key, kind, event] : changes) {
    const auto index = static_cast<size_t>(kind);
    if (index >= kLetterOfClass.size() || (flags & Bit(kLetterOfClass[index])) == 0) continue;
    if ((flags & Bit('K')) != 0) {
      broker_.Publish(Topic::kChannel, Cat("__keyspace@", db, "__:", key), event, ticket);
    }
    if ((flags & Bit('E')) != 0) {
      broker_.Publish(Topic::kChannel, Cat("__keyevent@", db, "__:", event), key, ticket);
    }
  }
}

}  // namespace scoria::events
