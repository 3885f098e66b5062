#include "server/access/user.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "types/errors.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::server {
namespace {

constexpr size_t kHashDigits = size_t{2} * SHA256_DIGEST_LENGTH;

std::string HashOf(std::string_view password) {
  unsigned char digest[SHA256_DIGEST_LENGTH];
  SHA256(reinterpret_cast<const unsigned char*>(password.data()), password.size(), digest);
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest), sizeof digest});
}

}  // namespace

User::User(std::string name, const commands::CommandTable& table, bool all_channels)
    : name_(std::move(name)), table_(&table), selectors_{Selector(table, all_channels)} {}

std::optional<User::BadRule> User::Apply(absl::Span<const std::string> rules, bool all_channels) {
  for (size_t at = 0; at < rules.size(); ++at) {
    const size_t first = at;
    std::string rule = rules[at];
    while (rule.starts_with('(') && !rule.ends_with(')')) {
      if (++at == rules.size()) return BadRule{first, rules[first], ""};
      rule += " " + rules[at];
    }
    if (const absl::Status status = ApplyOne(rule, all_channels); !status.ok()) {
      return BadRule{first, rule, std::string(status.message())};
    }
  }
  unrestricted_ = std::ranges::any_of(selectors_, &Selector::AllowsEverything);
  return std::nullopt;
}

absl::Status User::ApplyOne(std::string_view rule, bool all_channels) {
  if (rule.empty()) return absl::OkStatus();
  const std::string lower = Lowercase(rule);
  if (lower == "on" || lower == "off") {
    enabled_ = lower == "on";
  } else if (lower == "nopass" || lower == "resetpass") {
    nopass_ = lower == "nopass";
    password_hashes_.clear();
  } else if (lower == "sanitize-payload" || lower == "skip-sanitize-payload") {
    sanitize_payload_ = lower == "sanitize-payload";
  } else if (lower == "reset") {
    *this = User(name_, *table_, all_channels);
  } else if (lower == "clearselectors") {
    selectors_.erase(selectors_.begin() + 1, selectors_.end());
  } else if (rule[0] == '(') {
    Selector& selector = selectors_.emplace_back(*table_, all_channels);
    const absl::string_view inside = ToAbsl(rule.substr(1, rule.size() - 2));
    for (const absl::string_view inner : absl::StrSplit(inside, ' ', absl::SkipEmpty())) {
      SCORIA_RETURN_IF_ERROR(selector.Apply(ToStd(inner)));
    }
  } else if (std::string_view("><#!").find(rule[0]) != std::string_view::npos) {
    return ApplyPassword(rule);
  } else {
    return selectors_[0].Apply(rule);
  }
  return absl::OkStatus();
}

absl::Status User::ApplyPassword(std::string_view rule) {
  const bool hashed = rule[0] == '#' || rule[0] == '!';
  const std::string hash = hashed ? std::string(rule.substr(1)) : HashOf(rule.substr(1));
  if (hash.size() != kHashDigits || hash.find_first_not_of("0123456789abcdef") != hash.npos) {
    return errors::Invalid(
        "The password hash must be exactly 64 characters and contain only lowercase hexadecimal "
        "characters");
  }
  if (rule[0] == '<' || rule[0] == '!') {
    if (std::erase(password_hashes_, hash) != 0) return absl::OkStatus();
    return errors::Invalid("The password you are trying to remove from the user does not exist");
  }
  if (std::ranges::count(password_hashes_, hash) == 0) password_hashes_.push_back(hash);
  nopass_ = false;
  return absl::OkStatus();
}

std::optional<Denial> User::CheckSelectors(const Command& command, Names words) const {
  std::optional<Denial> furthest;
  for (const Selector& selector : selectors_) {
    const std::optional<Denial> denial = selector.Check(command, words);
    if (!denial) return std::nullopt;
    if (!furthest || denial->reason > furthest->reason) furthest = denial;
  }
  return furthest;
}

bool User::Accepts(std::string_view password) const {
  const std::string hash = HashOf(password);
  const auto matches = [&](const std::string& known) {
    return CRYPTO_memcmp(known.data(), hash.data(), kHashDigits) == 0;
  };
  return enabled_ && (nopass_ || std::ranges::any_of(password_hashes_, matches));
}

bool User::HasChannelsOf(const User& other) const {
  return std::ranges::all_of(other.selectors_, [&](const Selector& theirs) {
    return std::ranges::any_of(selectors_,
                               [&](const Selector& ours) { return ours.HasChannelsOf(theirs); });
  });
}

std::vector<std::string> User::Flags() const {
  std::vector<std::string> flags = {enabled_ ? "on" : "off"};
  if (nopass_) flags.emplace_back("nopass");
  flags.emplace_back(sanitize_payload_ ? "sanitize-payload" : "skip-sanitize-payload");
  return flags;
}

std::vector<std::string> User::Describe() const {
  std::vector<std::string> words = {"user", name_};
  std::ranges::copy(Flags(), std::back_inserter(words));
  for (const std::string& hash : password_hashes_) words.push_back("#" + hash);
  for (const Selector& selector : selectors_) {
    std::vector<std::string> rules = selector.Rules();
    if (&selector != selectors_.data()) {
      rules.front() = Cat("(", rules.front());
      rules.back() += ')';
    }
    std::ranges::move(rules, std::back_inserter(words));
  }
  return words;
}

std::string Explain(const Denial& denial, const User& user, bool detailed) {
  if (denial.reason == Denial::kSortPattern) {
    return Cat(denial.object, " option of SORT denied due to insufficient ACL permissions.");
  }
  const std::string lacks = Cat("User ", user.name(), " has no permissions to ");
  if (denial.reason == Denial::kCommand) return Cat(lacks, "run the '", denial.object, "' command");
  const char* const thing = denial.reason == Denial::kKey ? "key" : "channel";
  return detailed ? Cat(lacks, "access the '", denial.object, "' ", thing)
                  : Cat("No permissions to access a ", thing);
}

}  // namespace scoria::server
