// A checkout that takes all of a cart from the stock, or nothing.
#include <scoria/db.h>

#include "must.h"

namespace {

absl::Status CheckOut(scoria::Db& db, std::string_view cart) {
  return db.Transact({cart, "stock"}, [&](scoria::Transaction& txn) {
    for (const auto& [item, count] : Must(txn.HGetAll(cart))) {
      if (Must(txn.HIncrBy("stock", item, -std::stoll(count))) < 0) {
        return absl::FailedPreconditionError("too few of " + item);  // undoes every decrement
      }
    }
    return txn.Del({cart}).status();
  });
}

}  // namespace

int main() {
  const auto db = Must(scoria::Db::Open("cart.db"));
  Must(db->HSet("stock", {{"apple", "10"}, {"pear", "3"}}));
  for (const std::string_view cart : {"cart:ann", "cart:bob"}) {
    Must(db->HSet(cart, {{"apple", "4"}, {"pear", "2"}}));
    const absl::Status status = CheckOut(*db, cart);
    std::cout << cart << ": " << (status.ok() ? "sold" : status.message()) << '\n';
  }
  for (const auto& [item, left] : Must(db->HGetAll("stock"))) {
    std::cout << item << ' ' << left << '\n';
  }
}
