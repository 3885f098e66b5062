#include "server/clients.h"

#include "server/client.h"

namespace scoria::server {

void Clients::Add(Client& client) {
  const std::lock_guard lock(mutex_);
  clients_[client.id()] = &client;
  size_ = clients_.size();
}

void Clients::Remove(Client& client) {
  const std::lock_guard lock(mutex_);
  clients_.erase(client.id());
  size_ = clients_.size();
}

void Clients::ForEach(absl::FunctionRef<void(Client&)> visit) const {
  const std::lock_guard lock(mutex_);
  for (const auto& [id, client] : clients_) visit(*client);
}

}  // namespace scoria::server
