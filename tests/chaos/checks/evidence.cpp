#include "chaos/checks/evidence.hpp"

#include <algorithm>
#include <vector>

namespace redgrid::chaos {

std::size_t find_excess(const History& history, Kind kind,
                        const std::function<void(const Event&, std::int64_t)>& exceeded) {
  // A holder records its claim again and again, so that a kill cannot erase it.
  std::map<std::string, Time> ends;
  for (const Event& claim : history.all(kind)) ends[claim.id] = std::max(ends[claim.id], claim.end);

  std::map<std::string, std::vector<const Event*>> holders;
  for (const Event& claim : history.all(kind)) {
    if (claim.end != ends.at(claim.id)) continue;
    std::vector<const Event*>& present = holders[claim.object];
    std::erase_if(present, [&](const Event* other) {
      return other->end < claim.begin || other->id == claim.id;
    });
    present.push_back(&claim);
    std::int64_t held = 0;
    for (const Event* holder : present) held += holder->value;
    if (held > claim.limit) exceeded(claim, held - claim.limit);
  }
  return ends.size();
}

std::map<std::string, Fate> fates(const History& history) {
  std::map<std::string, Fate> all;
  for (const Event& event : history.all(Kind::attempt)) all[event.id].attempt = &event;
  for (const Event& event : history.all(Kind::ack)) all[event.id].ack = &event;
  for (const Event& event : history.all(Kind::refusal)) all[event.id].refusal = &event;
  for (const Event& event : history.all(Kind::sighting)) {
    all[event.id].sighting = &event;
    all[event.id].times_seen += event.value;
  }
  for (const Event& event : history.all(Kind::doubt)) all[event.id].doubts += event.value;
  return all;
}

Loss lost_writes(const History& history, const std::function<std::int64_t(const Event&)>& weigh) {
  Loss loss;
  for (const Event& write : history.all(Kind::lost_write)) {
    if (const std::int64_t weight = weigh(write); weight > 0) loss = {loss.amount + weight, &write};
  }
  return loss;
}

Loss drift(const History& history, const std::string& key, int direction) {
  return lost_writes(history, [&](const Event& write) {
    return write.object == key ? -direction * write.value : 0;
  });
}

}  // namespace redgrid::chaos
