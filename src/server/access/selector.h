#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/table.h"

namespace scoria::server {

using Command = commands::CommandTable::Command;

// Why a command may not run.
struct Denial {
  // In the order in which they are checked.
  enum Reason { kCommand, kKey, kSortPattern, kChannel, kAuth };
  Reason reason;
  // The command's name, the key, SORT's option or the channel.
  std::string_view object;
};

// One set of permissions of a user: commands, with the keys and channels that they may use.
class Selector {
 public:
  // Allows no command and no key.
  Selector(const commands::CommandTable& table, bool all_channels);

  // Applies one ACL rule, such as "+@read" or "%R~cache:*". The error is Redis's.
  absl::Status Apply(std::string_view rule);

  std::optional<Denial> Check(const Command& command, Names words) const;
  bool AllowsEverything() const;
  // Whether every channel pattern of `other` is one of this selector's too.
  bool HasChannelsOf(const Selector& other) const;

  // The rules that give this selector.
  std::vector<std::string> KeyRules() const;
  std::vector<std::string> ChannelRules() const;
  const std::vector<std::string>& CommandRules() const { return command_rules_; }
  std::vector<std::string> Rules() const;

 private:
  struct KeyPattern {
    std::string glob;
    bool read;
    bool write;
  };

  absl::Status AddKeyPattern(std::string_view rule);
  absl::Status AddChannelPattern(std::string_view glob);
  absl::Status ApplyCommandRule(const std::string& rule);
  void Allow(const Command& command, bool allowed);
  std::optional<Denial> CheckKeys(const Command& command, Names words) const;
  std::optional<Denial> CheckChannels(const Command& command, Names words) const;

  const commands::CommandTable* table_;
  std::vector<bool> allowed_;
  // Commands that are allowed only with this first argument, as by "+select|0".
  std::vector<std::pair<const Command*, std::string>> first_arguments_;
  std::vector<std::string> command_rules_ = {"-@all"};
  bool all_keys_ = false;
  std::vector<KeyPattern> keys_;
  bool all_channels_;
  std::vector<std::string> channels_;
};

}  // namespace scoria::server
