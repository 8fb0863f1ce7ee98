#include <map>
#include <string>

#include <redgrid/values/atomic.hpp>
#include <redgrid/values/keys.hpp>

#include "chaos/client/workload.hpp"

namespace redgrid::chaos::counter_workload {
namespace {

const std::string prefix = std::string(tally_prefix) + "{counter}";

/// Each step has a counter of its own, so that no doubt about one can hide a fault in another.
bool step(Worker& worker) {
  const std::string id = worker.fresh_id();
  const RAtomicLong counter(worker.client, prefix + id);
  const auto increment = [&] {
    if (worker.site.broken) counter.increment_and_get();
    return worker.dice.one_in(2) ? counter.increment_and_get()
                                 : counter.async().increment_and_get().get();
  };
  worker.write(id, increment);
  return true;
}

void audit(Worker& worker) {
  std::map<std::string, std::int64_t> counts;
  for (const std::string& name : RKeys(worker.client).get_keys(prefix + '*')) {
    counts[name.substr(prefix.size())] = RAtomicLong(worker.client, name).get();
  }
  for (const auto& [id, count] : counts) worker.saw(id, count);
}

const Enlisted enlisted({.name = "counter", .step = step, .audit = audit});

}  // namespace
}  // namespace redgrid::chaos::counter_workload
