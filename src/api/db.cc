#include "scoria/db.h"

#include "api/execute.h"
#include "api/state.h"
#include "events/hub.h"
#include "store/statistics.h"
#include "types/errors.h"
#include "types/run.h"

namespace scoria {
namespace {

static_assert(Db::kDatabases == store::kDatabases);

std::unique_ptr<Db> HandleOn(std::shared_ptr<Instance> instance, int db) {
  const Context context{.instance = instance.get(), .db = db};
  return std::make_unique<Db>(std::make_unique<Db::State>(Db::State{std::move(instance), context}));
}

absl::Status RunTransaction(const Context& context, const store::Scope& scope,
                            absl::FunctionRef<absl::Status(Transaction&)> body) {
  return Run(context, scope, [&](Edit& edit) {
    Context inner = context;
    inner.edit = &edit;
    Transaction transaction(inner);
    return body(transaction);
  });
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
  if (db < 0 || db >= kDatabases) return errors::DbIndexOutOfRange();
  return HandleOn(state_->instance, db);
}

absl::Status Db::Transact(Names keys, absl::FunctionRef<absl::Status(Transaction&)> body) {
  return RunTransaction(state_->context, {.keys = keys, .writes = true}, body);
}

absl::Status Db::TransactAll(absl::FunctionRef<absl::Status(Transaction&)> body) {
  return RunTransaction(state_->context, {.writes = true, .everything = true}, body);
}

absl::StatusOr<Value> Db::Execute(Names command) { return ExecuteIn(state_->context, command); }

absl::Status Db::Sync() { return state_->instance->store().Sync(); }

DbStatistics Db::Statistics() const { return store::StatisticsOf(state_->instance->store()); }

absl::Status Db::Compact() { return state_->instance->store().Compact(); }

}  // namespace scoria
