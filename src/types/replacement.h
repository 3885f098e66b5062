#pragma once

#include <optional>

#include "store/entry.h"

namespace scoria {

// Reports that a key's whole value was replaced. Make it before the change; `entry` outlives it.
class Replacement {
 public:
  explicit Replacement(const store::Entry& entry) : entry_(entry) {
    if (entry.exists()) old_type_ = entry.header().type;
  }

  // For SET and the STORE commands: `event` if the key has a value now, and "del" if it lost one.
  void Notify(store::EventClass kind, std::string_view event) const {
    if (entry_.exists()) {
      NotifyOverwrite();
      entry_.Notify(kind, event);
    } else if (old_type_) {
      entry_.Notify(store::EventClass::kGeneric, "del");
    }
  }

  // Only the side events, which RENAME and COPY send after their own. The key has a value.
  void NotifyOverwrite() const {
    if (!old_type_) return;
    entry_.Notify(store::EventClass::kOverwritten, "overwritten");
    if (old_type_ != entry_.header().type) {
      entry_.Notify(store::EventClass::kTypeChanged, "type_changed");
    }
  }

 private:
  const store::Entry& entry_;
  std::optional<store::Type> old_type_;
};

}  // namespace scoria
