#pragma once

#include "server/access/selector.h"

namespace scoria::server {

inline constexpr std::string_view kDefaultUser = "default";

// An ACL user. Once shared it is not changed, but replaced.
class User {
 public:
  // A rule that could not be applied.
  struct BadRule {
    size_t position;
    std::string rule;
    // Empty for a selector that is not closed.
    std::string cause;
  };

  // Off, with no password and no permissions. `all_channels` is what a new selector starts with.
  User(std::string name, const commands::CommandTable& table, bool all_channels);

  // After a failure the user is half changed, and should be dropped.
  std::optional<BadRule> Apply(absl::Span<const std::string> rules, bool all_channels);

  // A command may run if any one selector allows all of it.
  std::optional<Denial> Check(const Command& command, Names words) const {
    return unrestricted_ ? std::nullopt : CheckSelectors(command, words);
  }
  bool Accepts(std::string_view password) const;
  // Whether anyone may be this user.
  bool open() const { return enabled_ && nopass_; }
  bool HasChannelsOf(const User& other) const;

  const std::string& name() const { return name_; }
  bool nopass() const { return nopass_; }
  std::vector<std::string> Flags() const;
  // SHA-256, in hexadecimal.
  const std::vector<std::string>& password_hashes() const { return password_hashes_; }
  // The first holds the rules that stand outside parentheses.
  const std::vector<Selector>& selectors() const { return selectors_; }
  // The words of a `user` line that gives this user.
  std::vector<std::string> Describe() const;

 private:
  absl::Status ApplyOne(std::string_view rule, bool all_channels);
  absl::Status ApplyPassword(std::string_view rule);
  std::optional<Denial> CheckSelectors(const Command& command, Names words) const;

  std::string name_;
  const commands::CommandTable* table_;
  bool enabled_ = false;
  bool nopass_ = false;
  // Only shown: every payload is checked.
  bool sanitize_payload_ = true;
  bool unrestricted_ = false;
  std::vector<std::string> password_hashes_;
  std::vector<Selector> selectors_;
};

// Redis's sentence for a denial. Only the `detailed` one names the key or channel.
std::string Explain(const Denial& denial, const User& user, bool detailed);

}  // namespace scoria::server
