#include "chaos/client/worker.hpp"

#include <algorithm>
#include <thread>

#include <redgrid/error.hpp>

namespace redgrid::chaos {

std::string Worker::fresh_id() {
  return '<' + thread_name + '.' + std::to_string(++ids_used) + '>';
}

bool Worker::keep(Event claim, const std::function<bool()>& held) {
  claim.id = fresh_id();
  claim.begin = now();
  const Time until =
      claim.begin + (dice.one_in(20) ? dice.millis(1000, 3000) : dice.millis(5, 200));
  for (bool ever = false;; ever = true) {
    // The clock is read first, so a pause at any point can only make the claim smaller.
    claim.end = now();
    if (!held()) return ever;
    site.history.record(claim);
    if (claim.end >= until) return true;
    std::this_thread::sleep_for(std::min<Time>(200ms, until - claim.end));
  }
}

void Worker::show_token(std::int64_t token, const std::function<bool()>& held) const {
  const Event event{.kind = Kind::token, .object = name, .id = thread_name, .value = token};
  if (held()) site.history.record(event);
}

void Worker::write(const std::string& id, const std::function<void()>& send,
                   bool replicated) const {
  const auto record = [&](Kind kind, const char* note = "") {
    site.history.record({.kind = kind, .object = name, .id = id, .note = note});
  };
  record(Kind::attempt);
  try {
    send();
    site.history.record({.kind = Kind::ack, .object = name, .id = id, .value = replicated ? 1 : 0});
  } catch (const Error& error) {
    if (error.errc() == Errc::not_replicated) {
      record(Kind::ack, error.what());
    } else if (error.errc() != Errc::outcome_unknown) {
      record(Kind::refusal, error.what());
    }
    throw;
  }
}

void Worker::saw(const std::string& id, std::int64_t times, const std::string& field) const {
  site.history.record(
      {.kind = Kind::sighting, .object = name, .id = id, .value = times, .note = field});
}

}  // namespace redgrid::chaos
