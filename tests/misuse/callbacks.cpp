#include <optional>
#include <string>

#include <redgrid/redgrid.hpp>

using redgrid::Subscription;
using std::string;

void maps(const redgrid::RMap<string, int>& map,
          const redgrid::RLocalCachedMap<string, int>& local) {
  // says: compute's function takes
  map.compute("a", [](int old) { return old; });
  // says: compute's function takes
  map.compute("a", [](std::optional<int>) {});
  // says: compute's function takes
  local.async().compute("a", [] { return 1; });
  // says: compute_if_absent's function takes
  map.compute_if_absent("a", [](const string&) { return 1; });
  // says: compute_if_present's function takes
  map.compute_if_present("a", [](int) { return "text"; });
  // says: merge's function takes
  map.merge("a", 1, [](int old) { return old; });
}

void caches(const redgrid::RMapCache<string, int>& map, const redgrid::RSetCache<int>& set) {
  // says: compute's function takes
  map.compute("a", [](int old) { return old; });
  // says: compute_if_absent's function takes
  map.compute_if_absent("a", 1);
  // says: merge's function takes
  map.merge("a", 1, [](int, int) {});
  // says: a map cache's listener takes
  Subscription listener = map.on_created([](int) {});
  // says: a map cache's listener takes
  listener = map.on_updated([](const string&, int) {});
  // says: a set cache's listener takes
  listener = set.on_expired([] {});
}

void messages(const redgrid::RTopic<int>& topic, const redgrid::RBlockingDeque<int>& deque,
              const redgrid::RReliableQueue<int>& reliable) {
  // says: a topic's callback takes
  Subscription listener = topic.subscribe([](const string&) {});
  // says: a queue's callback takes
  listener = deque.subscribe_on_elements([](int&) {});
  // says: a queue's callback takes
  listener = deque.subscribe_on_last_elements([] {});
  // says: consume's handler takes
  listener = reliable.consume([](int) {});
  // says: consume's handler takes
  listener = reliable.consume([seen = 0](redgrid::Message<int>&) mutable { ++seen; });
}

struct Unordered {};

void orders(const redgrid::Client& client, const redgrid::Coder<Unordered>& coder) {
  // says: a priority queue's comparator takes
  const redgrid::RPriorityQueue<int> numbers(client, "a", [](int) { return true; });
  // says: a priority queue's elements need a <
  const redgrid::RPriorityQueue<Unordered> others(client, "b", coder);
}

void futures(redgrid::Future<int> future) {
  // says: then's callback takes
  future.then([](int) {});
  // says: then's callback takes
  future.then([] {}, [](auto task) { task(); });
}

void services(const redgrid::Client& client, const redgrid::NamedTask<int(int)>& task) {
  // says: run_transaction's work takes
  redgrid::run_transaction(client, [] {});
  // says: a leader's action takes
  redgrid::LeaderElector(client).run_if_leader("a", [](int) {});
  // says: a task's function has
  redgrid::TaskRegistry().add(task, [](const string&) { return 1; });
  // says: TermCallback
  const auto campaign = redgrid::LeaderElector(client).campaign("a", [](int) {});
}
