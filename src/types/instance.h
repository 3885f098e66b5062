#pragma once

#include <memory>

#include "store/store.h"

namespace scoria {

namespace events {
class Hub;
}
class ScanCursors;

// An open store, with the state that its users share.
class Instance {
 public:
  // Sets the observer and the field sweeper of `hooks`.
  static absl::StatusOr<std::unique_ptr<Instance>> Open(const std::filesystem::path& path,
                                                        Options options,
                                                        store::Store::Hooks hooks = {});
  ~Instance();

  store::Store& store() const { return *store_; }
  events::Hub& events() const { return *events_; }
  ScanCursors& scan_cursors() const { return *scan_cursors_; }

 private:
  Instance();

  std::unique_ptr<events::Hub> events_;
  std::unique_ptr<ScanCursors> scan_cursors_;
  std::unique_ptr<store::Store> store_;
};

}  // namespace scoria
