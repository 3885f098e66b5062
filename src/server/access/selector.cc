#include "server/access/selector.h"

#include <algorithm>

#include "server/access/categories.h"
#include "server/access/key_use.h"
#include "types/errors.h"
#include "util/glob.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::server {
namespace {

constexpr auto kNowhere = std::string_view::npos;

absl::Status BadSyntax() { return errors::Invalid("Syntax error"); }

absl::Status UnknownName() { return errors::Invalid("Unknown command or category name in ACL"); }

absl::Status AfterStar(std::string_view things, std::string_view listed) {
  return errors::Invalid(Cat("Adding a pattern after the * pattern (or the 'all", things,
                             "' flag) is not valid and does not have any effect. Try 'reset",
                             things, "' to start with an empty list of ", listed));
}

bool HasSpaceOrNull(std::string_view text) {
  return text.find_first_of(std::string_view(" \t\n\v\f\r\0", 7)) != kNowhere;
}

// Whether `name` is `command`, or one of its subcommands.
bool IsUnder(std::string_view name, std::string_view command) {
  return name.starts_with(command) &&
         (name.size() == command.size() || name[command.size()] == '|');
}

}  // namespace

Selector::Selector(const commands::CommandTable& table, bool all_channels)
    : table_(&table), allowed_(table.commands().size()), all_channels_(all_channels) {}

absl::Status Selector::Apply(std::string_view rule) {
  const std::string lower = Lowercase(rule);
  if (lower == "allkeys" || lower == "~*" || lower == "resetkeys") {
    all_keys_ = lower != "resetkeys";
    keys_.clear();
    return absl::OkStatus();
  }
  if (lower == "allchannels" || lower == "&*" || lower == "resetchannels") {
    all_channels_ = lower != "resetchannels";
    channels_.clear();
    return absl::OkStatus();
  }
  if (lower == "allcommands") return ApplyCommandRule("+@all");
  if (lower == "nocommands") return ApplyCommandRule("-@all");
  if (rule.starts_with('~') || rule.starts_with('%')) return AddKeyPattern(rule);
  if (rule.starts_with('&')) return AddChannelPattern(rule.substr(1));
  if (rule.starts_with('+') || rule.starts_with('-')) return ApplyCommandRule(lower);
  return BadSyntax();
}

absl::Status Selector::AddKeyPattern(std::string_view rule) {
  if (all_keys_) return AfterStar("keys", "patterns");
  const size_t tilde = rule.find('~');
  if (tilde == kNowhere || HasSpaceOrNull(rule)) return BadSyntax();
  const std::string letters = tilde == 0 ? "rw" : Lowercase(rule.substr(1, tilde - 1));
  if (letters.empty() || letters.find_first_not_of("rw") != kNowhere) return BadSyntax();
  const std::string_view glob = rule.substr(tilde + 1);
  auto pattern = std::ranges::find(keys_, glob, &KeyPattern::glob);
  if (pattern == keys_.end()) pattern = keys_.insert(pattern, {std::string(glob), false, false});
  pattern->read |= letters.find('r') != kNowhere;
  pattern->write |= letters.find('w') != kNowhere;
  // Written out it would be "~*", after which no other pattern could be read back.
  return glob == "*" && pattern->read && pattern->write ? Apply("allkeys") : absl::OkStatus();
}

absl::Status Selector::AddChannelPattern(std::string_view glob) {
  if (all_channels_) return AfterStar("channels", "channels");
  if (HasSpaceOrNull(glob)) return BadSyntax();
  if (std::ranges::find(channels_, glob) == channels_.end()) channels_.emplace_back(glob);
  return absl::OkStatus();
}

void Selector::Allow(const Command& command, bool allowed) {
  allowed_[command.index] = allowed;
  std::erase_if(first_arguments_, [&](const auto& entry) { return entry.first == &command; });
}

absl::Status Selector::ApplyCommandRule(const std::string& rule) {
  const bool allow = rule[0] == '+';
  const std::string_view name = std::string_view(rule).substr(1);
  if (name == "@all") {
    allowed_.assign(allowed_.size(), allow);
    first_arguments_.clear();
    command_rules_ = {rule};
    return absl::OkStatus();
  }
  if (name.starts_with('@')) {
    const std::optional<size_t> category = FindCategory(name.substr(1));
    if (!category) return UnknownName();
    for (const Command& command : table_->commands()) {
      if (CategoriesOf(command)[*category]) Allow(command, allow);
    }
  } else if (table_->Find(name) != nullptr) {
    for (const Command& command : table_->commands()) {
      if (IsUnder(command.spec->name, name)) Allow(command, allow);
    }
  } else {
    const size_t bar = name.rfind('|');
    const Command* const command = bar == kNowhere ? nullptr : table_->Find(name.substr(0, bar));
    if (!allow || command == nullptr || command->has_subcommands) return UnknownName();
    if (name.find('|') != bar) {
      return errors::Invalid("Allowing first-arg of a subcommand is not supported");
    }
    if (bar + 1 == name.size() || HasSpaceOrNull(name)) return BadSyntax();
    first_arguments_.emplace_back(command, name.substr(bar + 1));
  }
  std::erase_if(command_rules_,
                [&](std::string_view earlier) { return IsUnder(earlier.substr(1), name); });
  command_rules_.push_back(rule);
  return absl::OkStatus();
}

bool Selector::AllowsEverything() const {
  return all_keys_ && all_channels_ && std::ranges::find(allowed_, false) == allowed_.end();
}

bool Selector::HasChannelsOf(const Selector& other) const {
  if (all_channels_ || other.all_channels_) return all_channels_;
  return std::ranges::all_of(other.channels_, [&](const std::string& glob) {
    return std::ranges::find(channels_, glob) != channels_.end();
  });
}

std::optional<Denial> Selector::Check(const Command& command, Names words) const {
  const auto matches = [&](const auto& entry) {
    return entry.first == &command && words.size() > 1 && EqualsIgnoreCase(entry.second, words[1]);
  };
  if (!allowed_[command.index] && !command.spec->Has(commands::kNoAuth) &&
      std::ranges::none_of(first_arguments_, matches)) {
    return Denial{Denial::kCommand, command.spec->name};
  }
  if (command.group == "pubsub") {
    return all_channels_ ? std::nullopt : CheckChannels(command, words);
  }
  return all_keys_ ? std::nullopt : CheckKeys(command, words);
}

std::optional<Denial> Selector::CheckKeys(const Command& command, Names words) const {
  const KeyUses uses = KeyUsesOf(*command.spec, words);
  for (const KeyUse& use : uses.named) {
    const auto grants = [&](const KeyPattern& pattern) {
      return (pattern.read || !use.read) && (pattern.write || !use.write) &&
             GlobMatch(pattern.glob, use.key);
    };
    if (std::ranges::none_of(keys_, grants)) return Denial{Denial::kKey, use.key};
  }
  const auto reads_all = [](const KeyPattern& pattern) {
    return pattern.read && pattern.glob == "*";
  };
  if (!uses.pattern_option.empty() && std::ranges::none_of(keys_, reads_all)) {
    return Denial{Denial::kSortPattern, uses.pattern_option};
  }
  return std::nullopt;
}

std::optional<Denial> Selector::CheckChannels(const Command& command, Names words) const {
  const std::string_view name = command.spec->name;
  const bool by_pattern = name == "psubscribe";
  const bool publishes = name == "publish" || name == "spublish";
  if (!by_pattern && !publishes && name != "subscribe" && name != "ssubscribe") return std::nullopt;
  for (const std::string_view channel : words.subspan(1, publishes ? 1 : Names::npos)) {
    const auto grants = [&](const std::string& glob) {
      return by_pattern ? glob == channel : GlobMatch(glob, channel);
    };
    if (std::ranges::none_of(channels_, grants)) return Denial{Denial::kChannel, channel};
  }
  return std::nullopt;
}

std::vector<std::string> Selector::KeyRules() const {
  if (all_keys_) return {"~*"};
  std::vector<std::string> rules;
  for (const KeyPattern& pattern : keys_) {
    const char* const one_way = pattern.read ? "%R" : "%W";
    rules.push_back(Cat(pattern.read && pattern.write ? "" : one_way, "~", pattern.glob));
  }
  return rules;
}

std::vector<std::string> Selector::ChannelRules() const {
  if (all_channels_) return {"&*"};
  std::vector<std::string> rules;
  rules.reserve(channels_.size());
  for (const std::string& glob : channels_) rules.push_back("&" + glob);
  return rules;
}

std::vector<std::string> Selector::Rules() const {
  std::vector<std::string> rules = KeyRules();
  if (!all_channels_) rules.emplace_back("resetchannels");
  std::ranges::copy(ChannelRules(), std::back_inserter(rules));
  std::ranges::copy(command_rules_, std::back_inserter(rules));
  return rules;
}

}  // namespace scoria::server
