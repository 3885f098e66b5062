#include "api/checks.h"
#include "api/state.h"

namespace scoria {

struct Snapshot::State {
  Db::State db;
  // Released before the store closes.
  std::shared_ptr<const store::Snapshot> rows;
};

absl::StatusOr<std::unique_ptr<Snapshot>> Db::TakeSnapshot() {
  SCORIA_RETURN_IF_ERROR(CheckHoldsNoLock(state_->context));
  auto taken = std::make_unique<Snapshot::State>(Snapshot::State{.db = *state_});
  SCORIA_ASSIGN_OR_RETURN(taken->rows, state_->instance->store().TakeSnapshot());
  taken->db.context.snapshot = taken->rows.get();
  return std::make_unique<Snapshot>(std::move(taken));
}

Snapshot::Snapshot(std::unique_ptr<State> state)
    : Commands(state->db.context), state_(std::move(state)) {}

Snapshot::~Snapshot() = default;

absl::StatusOr<std::unique_ptr<Snapshot>> Snapshot::Select(int db) {
  SCORIA_RETURN_IF_ERROR(CheckDatabase(db));
  auto other = std::make_unique<State>(*state_);
  other->db.context.db = db;
  return std::make_unique<Snapshot>(std::move(other));
}

}  // namespace scoria
