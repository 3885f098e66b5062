#include "api/checks.h"
#include "api/state.h"
#include "events/hub.h"
#include "types/watching.h"

namespace scoria {
namespace {

absl::Status RunBody(Context context, Edit& edit, TransactionBody body) {
  context.edit = &edit;
  Transaction transaction(context);
  return body(transaction);
}

absl::Status RunTransaction(const Context& context, const store::Scope& scope,
                            TransactionBody body) {
  return Run(context, scope, [&](Edit& edit) { return RunBody(context, edit, body); });
}

}  // namespace

absl::Status Db::Transact(Names keys, TransactionBody body) {
  return RunTransaction(state_->context, {.keys = keys, .writes = true}, body);
}

absl::Status Db::TransactAll(TransactionBody body) {
  return RunTransaction(state_->context, {.writes = true, .everything = true}, body);
}

absl::Status Transaction::Select(int db, TransactionBody body) {
  SCORIA_RETURN_IF_ERROR(CheckDatabase(db));
  Context other = context();
  other.db = db;
  return RunTransaction(other, {}, body);
}

struct WatchedKeys::State {
  explicit State(Db::State of) : db(std::move(of)), watch(db.instance->events().watches()) {}

  const Db::State db;
  events::Watch watch;
};

absl::StatusOr<std::unique_ptr<WatchedKeys>> Db::Watch(Names keys) {
  auto watched = std::make_unique<WatchedKeys::State>(*state_);
  SCORIA_RETURN_IF_ERROR(WatchKeys(state_->context, keys, watched->watch));
  return std::make_unique<WatchedKeys>(std::move(watched));
}

WatchedKeys::WatchedKeys(std::unique_ptr<State> state) : state_(std::move(state)) {}

WatchedKeys::~WatchedKeys() = default;

absl::StatusOr<bool> WatchedKeys::Transact(Names other_keys, TransactionBody body) {
  std::vector<std::string_view> keys(other_keys.begin(), other_keys.end());
  for (const events::Watch::Key& key : state_->watch.keys()) keys.push_back(key.name);
  return Write(state_->db.context, keys, [&](Edit& edit) -> absl::StatusOr<bool> {
    if (!state_->watch.Intact(edit)) return false;
    SCORIA_RETURN_IF_ERROR(RunBody(state_->db.context, edit, body));
    return true;
  });
}

}  // namespace scoria
