#include "scoria/blocking.h"

#include "types/waiting.h"

namespace scoria {
namespace {

// Repeats `pop` until it gives something.
template <class Pop>
auto PopWhenReady(const Context& context, Names locked, const events::Need& need, Patience patience,
                  Pop pop) -> decltype(pop(context)) {
  typename decltype(pop(context))::value_type popped;
  const auto attempt = [&](const Context& inner) -> absl::StatusOr<bool> {
    SCORIA_ASSIGN_OR_RETURN(popped, pop(inner));
    return popped.has_value();
  };
  SCORIA_ASSIGN_OR_RETURN(const bool served, RunBlocking(context, {.keys = locked, .writes = true},
                                                         need, GiveUpAfter(patience), attempt));
  // An attempt that was abandoned may have left its result behind.
  if (!served) popped.reset();
  return popped;
}

}  // namespace

absl::StatusOr<std::optional<PoppedElements>> Blocking::BLMPop(Names keys, ListEnd end,
                                                               Patience patience, uint64_t count) {
  return PopWhenReady(context_, keys, {keys, store::Type::kList}, patience,
                      [&](const Context& inner) { return Lists(inner).LMPop(keys, end, count); });
}

absl::StatusOr<std::optional<std::string>> Blocking::BLMove(std::string_view source,
                                                            std::string_view destination,
                                                            ListEnd from, ListEnd to,
                                                            Patience patience) {
  return PopWhenReady(
      context_, {source, destination}, {Names(&source, 1), store::Type::kList}, patience,
      [&](const Context& inner) { return Lists(inner).LMove(source, destination, from, to); });
}

absl::StatusOr<std::optional<ZPopped>> Blocking::BZMPop(Names keys, ZEnd end, Patience patience,
                                                        uint64_t count) {
  return PopWhenReady(
      context_, keys, {keys, store::Type::kZSet}, patience,
      [&](const Context& inner) { return SortedSets(inner).ZMPop(keys, end, count); });
}

}  // namespace scoria
