#include "server/access/users.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "server/config/config_file.h"
#include "types/errors.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::server {
namespace {

bool AllChannels(const Settings& settings) { return settings.acl_pubsub_default == "allchannels"; }

absl::Status CheckName(std::string_view name) {
  if (std::ranges::none_of(name, [](char c) { return c == '\0' || absl::ascii_isspace(c); })) {
    return absl::OkStatus();
  }
  return errors::Invalid("Usernames can't contain spaces or null characters");
}

User WithOnlyPassword(User user, std::string_view password) {
  user.Apply({"resetpass", password.empty() ? "nopass" : Cat(">", password)}, false);
  return user;
}

// Errors give a rule's position and not its text, which may be a password.
absl::Status AddUser(const UserLine& line, const Settings& settings,
                     const commands::CommandTable& table, Users::Map& users) {
  SCORIA_RETURN_IF_ERROR(CheckName(line.name));
  User user(line.name, table, AllChannels(settings));
  if (const auto bad = user.Apply(line.rules, AllChannels(settings))) {
    return errors::Invalid(Cat("rule ", bad->position + 1, " of user ", Quoted(line.name), ": ",
                               bad->cause.empty() ? "its parenthesis is not closed" : bad->cause));
  }
  if (line.name == kDefaultUser) SCORIA_RETURN_IF_ERROR(CheckRequirePass(settings, user));
  if (!users.emplace(line.name, std::make_shared<const User>(std::move(user))).second) {
    return errors::Invalid(Cat("user ", Quoted(line.name), " is defined twice"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckRequirePass(const Settings& settings, const User& user) {
  if (settings.requirepass.empty() || (!user.nopass() && user.Accepts(settings.requirepass))) {
    return absl::OkStatus();
  }
  return errors::Invalid("the default user's rules and requirepass disagree; drop one of the two");
}

absl::Status Users::Load(const Settings& settings) {
  std::vector<UserLine> lines = settings.users;
  if (!settings.aclfile.empty()) {
    if (!lines.empty()) {
      return errors::Invalid(Cat(lines[0].place, ": with an aclfile, users belong in that file"));
    }
    SCORIA_ASSIGN_OR_RETURN(lines, LoadAclFile(settings.aclfile));
  }
  Map loaded;
  for (const UserLine& line : lines) {
    const absl::Status status = AddUser(line, settings, table_, loaded);
    if (!status.ok()) return errors::Invalid(Cat(line.place, ": ", status.message()));
  }
  User usual(std::string(kDefaultUser), table_, /*all_channels=*/true);
  usual.Apply({"on", "allkeys", "allcommands"}, true);
  loaded.emplace(kDefaultUser, std::make_shared<const User>(
                                   WithOnlyPassword(std::move(usual), settings.requirepass)));
  edited_ = !lines.empty();
  const std::lock_guard lock(mutex_);
  users_ = std::move(loaded);
  ++epoch_;
  return absl::OkStatus();
}

absl::Status Users::Set(const Settings& settings, std::string_view name,
                        absl::Span<const std::string> rules) {
  SCORIA_RETURN_IF_ERROR(CheckName(name));
  const std::shared_ptr<const User> before = Find(name);
  User user = before ? *before : User(std::string(name), table_, AllChannels(settings));
  if (const auto bad = user.Apply(rules, AllChannels(settings))) {
    return errors::Invalid(
        bad->cause.empty()
            ? Cat("Unmatched parenthesis in acl selector starting at '", bad->rule, "'.")
            : Cat("Error in ACL SETUSER modifier '", bad->rule, "': ", bad->cause));
  }
  edited_ = true;
  Put(std::move(user));
  return absl::OkStatus();
}

bool Users::Remove(std::string_view name) {
  const std::lock_guard lock(mutex_);
  const bool removed = users_.erase(std::string(name)) != 0;
  ++epoch_;
  return removed;
}

void Users::RequirePassword(std::string_view password) {
  Put(WithOnlyPassword(*Find(kDefaultUser), password));
}

void Users::Put(User user) {
  const auto shared = std::make_shared<const User>(std::move(user));
  const std::lock_guard lock(mutex_);
  users_[shared->name()] = shared;
  ++epoch_;
}

std::shared_ptr<const User> Users::Find(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto found = users_.find(name);
  return found == users_.end() ? nullptr : found->second;
}

Users::Map Users::All() const {
  const std::lock_guard lock(mutex_);
  return users_;
}

std::vector<std::string> Users::Lines() const {
  std::vector<std::string> lines;
  for (const auto& [name, user] : All()) lines.push_back(ConfigLine(user->Describe()));
  return lines;
}

}  // namespace scoria::server
