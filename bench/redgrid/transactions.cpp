// Transactions, each on its thread's own keys.

#include <optional>
#include <string>

#include "redgrid/objects.hpp"

namespace bench {
namespace {

void transaction(Run& run) {
  const auto client = connect(run);
  const Map map(client, "map");
  run.threads([&](Caller& caller) {
    const std::string first = "first:" + std::to_string(caller.index());
    const std::string second = "second:" + std::to_string(caller.index());
    for (std::optional<std::string> last; caller.next();) {
      const std::string& value = caller.entry().second;
      redgrid::Transaction tx(client);
      const auto inside = map.in(tx);
      check(inside.put(first, value) == last);
      check(inside.put(second, value) == last);
      tx.commit();
      last = value;
    }
  });
}

const Workloads workloads{{"transaction", transaction}};

}  // namespace
}  // namespace bench
