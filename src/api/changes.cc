#include "scoria/changes.h"

#include "api/state.h"
#include "events/hub.h"

namespace scoria {

struct Subscription::State {
  State(std::shared_ptr<Instance> open, ChangeCallback callback)
      : instance(std::move(open)),
        feed(instance->events().feeds(), instance->store(),
             [callback = std::move(callback)](const store::Change* change) {
               callback(change != nullptr ? KeyChange{change->db, change->key, change->event}
                                          : KeyChange{0, {}, "overflow"});
             }) {}

  std::shared_ptr<Instance> instance;
  events::Feed feed;
};

Subscription::Subscription(std::unique_ptr<State> state) : state_(std::move(state)) {}
Subscription::Subscription(Subscription&&) noexcept = default;
Subscription& Subscription::operator=(Subscription&&) noexcept = default;
Subscription::~Subscription() = default;

Subscription Db::OnChange(ChangeCallback callback) {
  return Subscription(std::make_unique<Subscription::State>(state_->instance, std::move(callback)));
}

}  // namespace scoria
