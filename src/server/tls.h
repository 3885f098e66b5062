#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "server/config/settings.h"
#include "server/stream_transport.h"

namespace scoria::server {

// Makes a transport of an accepted socket, on the socket's event loop.
using TransportMaker = std::function<std::unique_ptr<Transport>(Peer, Counters&, Socket)>;

// Loads the certificates and keys that the settings name.
absl::StatusOr<TransportMaker> TlsTransportMaker(const Settings& settings);

}  // namespace scoria::server
