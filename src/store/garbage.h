#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <shared_mutex>

#include "store/layout.h"

namespace scoria::store {

// Decides which rows compaction may drop. Compaction filters ignore snapshots and can run ahead of
// the log, so everything they are told here is already synced and older than every reader.
class Garbage {
 public:
  // One compaction's view. On any doubt it keeps the row.
  class Judge {
   public:
    Judge(Garbage& garbage, Family family);
    // `value` is nullopt for a large value, which is not read.
    bool IsGarbage(std::string_view stored_key, std::optional<std::string_view> value) noexcept;

   private:
    bool IsLive(Id owner);

    Garbage& garbage_;
    const Family family_;
    const Millis horizon_;
    const Ticket journal_trimmed_;
    Id last_owner_ = 0;
    bool last_owner_live_ = true;
  };

  // While `is_live` is empty every id counts as live. Waits for calls of the previous one.
  void SetLiveness(std::function<bool(Id)> is_live);
  // Keys and fields whose deadlines are at or before `horizon` may be dropped.
  void SetHorizon(Millis horizon) { horizon_ = horizon; }
  void SetJournalTrimmed(Ticket through) { journal_trimmed_ = through; }

 private:
  std::shared_mutex mutex_;
  std::function<bool(Id)> is_live_;
  std::atomic<Millis> horizon_ = 0;
  std::atomic<Ticket> journal_trimmed_ = 0;
};

}  // namespace scoria::store
