#pragma once

#include "types/member_table.h"

// Random members of a hash or a set. Every member has the same chance.
namespace scoria {

// The most draws that a negative count may ask for.
inline constexpr int64_t kMaxRepeatedDraws = 10'000'000;
// OutOfRange if `count` asks for more.
absl::Status CheckDrawCount(int64_t count);

// As SRANDMEMBER: visits up to `count` distinct members, or if it is negative, -`count` members
// that may repeat. Fails past kMaxRepeatedDraws. `visit` may not change the table.
absl::Status DrawMembers(const MemberTable& table, int64_t count, MemberVisitor visit);

// Removes up to `count` members and visits each. Does not save the table.
void PopMembers(MemberTable& table, uint64_t count,
                absl::FunctionRef<void(std::string_view)> visit);

}  // namespace scoria
