#pragma once

#include <vector>

#include "store/slot.h"

namespace scoria::store {

// Chooses the slots that leave one shard of the row cache, by S3-FIFO (Yang and others, 2023). A
// new row waits in a short queue, and joins the main one only if it is read again there or soon
// after its eviction. So rows that are read once, however many, evict only each other.
class Eviction {
 public:
  static void NoteUse(Slot& slot) { slot.uses += slot.uses < kMaxUses ? 1 : 0; }

  // Due before each new slot, with their number including it. Only this allocates.
  void Expect(size_t slots);
  // Does nothing if the slot is queued already.
  void Add(Slot& slot);
  bool empty() const { return trial_.size + main_.size == 0; }
  // Looks at one slot, and returns it if it should go. A dirty one is left out until it is added
  // again. Not for an empty one.
  Slot* Step();

 private:
  static constexpr uint8_t kMaxUses = 3;

  struct Queue {
    void Push(Slot& slot);
    Slot& Pop();

    Slot* oldest = nullptr;
    Slot* youngest = nullptr;
    size_t size = 0;
  };

  uint32_t& GhostOf(const Slot& slot);

  Queue trial_;
  Queue main_;
  // The hashes of some rows that failed their trial: about as many as are queued.
  std::vector<uint32_t> ghosts_;
};

}  // namespace scoria::store
