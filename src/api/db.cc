#include "scoria/db.h"

#include "api/checks.h"
#include "api/state.h"
#include "events/hub.h"
#include "store/statistics.h"
#include "util/status.h"

namespace scoria {
namespace {

static_assert(Db::kDatabases == store::kDatabases);

std::unique_ptr<Db> HandleOn(std::shared_ptr<Instance> instance, int db) {
  const Context context{.instance = instance.get(), .db = db};
  return std::make_unique<Db>(std::make_unique<Db::State>(Db::State{std::move(instance), context}));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Db>> OpenDb(const std::filesystem::path& dir, Options options,
                                           store::Store::Hooks hooks) {
  SCORIA_ASSIGN_OR_RETURN(std::unique_ptr<Instance> instance,
                          Instance::Open(dir, std::move(options), std::move(hooks)));
  return HandleOn(std::move(instance), 0);
}

absl::StatusOr<std::unique_ptr<Db>> Db::Open(const std::filesystem::path& dir, Options options) {
  return OpenDb(dir, std::move(options), {});
}

Db::Db(std::unique_ptr<State> state) : Commands(state->context), state_(std::move(state)) {}

Db::~Db() { state_->instance->events().waiters().Dismiss(&state_->context); }

absl::StatusOr<std::unique_ptr<Db>> Db::Select(int db) {
  SCORIA_RETURN_IF_ERROR(CheckDatabase(db));
  return HandleOn(state_->instance, db);
}

absl::Status Db::Batch(absl::FunctionRef<absl::Status(Commands&)> body) {
  store::Store& store = state_->instance->store();
  const store::Ticket lost_before = store.LastLost();
  store::Ticket last = 0;
  Context deferring = state_->context;
  deferring.unlogged = &last;
  Commands commands(deferring);
  absl::Status status = body(commands);
  SCORIA_RETURN_IF_ERROR(store.Await(last));
  // Writing resumes after a failure, so the last group's fate is not that of those before it.
  if (const store::Ticket lost = store.LastLost(); lost != lost_before) return store.Await(lost);
  return status;
}

absl::Status Db::Sync() { return state_->instance->store().Sync(); }

DbStatistics Db::Statistics() const { return store::StatisticsOf(state_->instance->store()); }

absl::Status Db::Backup(const std::filesystem::path& destination) {
  SCORIA_RETURN_IF_ERROR(CheckHoldsNoLock(state_->context));
  return state_->instance->store().Backup(destination);
}

absl::Status Db::Compact() {
  SCORIA_RETURN_IF_ERROR(CheckHoldsNoLock(state_->context));
  return state_->instance->store().Compact();
}

}  // namespace scoria
