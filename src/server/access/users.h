#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "server/access/user.h"
#include "server/config/settings.h"

namespace scoria::server {

// Fails if `user`, as the default one, would make `requirepass` void.
absl::Status CheckRequirePass(const Settings& settings, const User& user);

// A server's ACL users, of whom the default one always exists. Any thread may read; changes are
// made by one thread at a time.
class Users {
 public:
  using Map = std::map<std::string, std::shared_ptr<const User>, std::less<>>;

  // Raises `epoch` after each change.
  Users(const commands::CommandTable& table, std::atomic<uint64_t>& epoch)
      : table_(table), epoch_(epoch) {}

  // Replaces all users with those of the ACL file, or else of the settings' `user` lines. On
  // failure nothing changes.
  absl::Status Load(const Settings& settings);
  // ACL SETUSER: all of the rules, or none.
  absl::Status Set(const Settings& settings, std::string_view name,
                   absl::Span<const std::string> rules);
  bool Remove(std::string_view name);
  // Makes it the default user's only password; an empty one makes none needed.
  void RequirePassword(std::string_view password);

  // Null if there is no such user.
  std::shared_ptr<const User> Find(std::string_view name) const;
  Map All() const;
  // For a configuration or ACL file.
  std::vector<std::string> Lines() const;
  // Whether it takes `user` lines to describe the users.
  bool edited() const { return edited_; }

 private:
  void Put(User user);

  const commands::CommandTable& table_;
  std::atomic<uint64_t>& epoch_;
  bool edited_ = false;
  mutable std::mutex mutex_;
  Map users_;
};

}  // namespace scoria::server
