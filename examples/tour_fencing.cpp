// A store that refuses a holder whose lock has passed to another.

#include <chrono>
#include <cstdint>
#include <string>

#include <redgrid/locks/fenced_lock.hpp>

#include "stage.hpp"

namespace {

using namespace std::chrono_literals;

// The comparison and the write must be one step. In SQL: UPDATE ... WHERE token <= ?.
bool save(const redgrid::Client& store, std::int64_t token, const std::string& text) {
  static const redgrid::Script unless_stale(R"(
    if tonumber(redis.call('hget', KEYS[1], 'token') or 0) > tonumber(ARGV[1]) then return 0 end
    redis.call('hset', KEYS[1], 'token', ARGV[1], 'text', ARGV[2])
    return 1)");
  return store.eval(unless_stale, {"report"}, {std::to_string(token), text}).integer() == 1;
}

void stall(const redgrid::Client& client, tour::Workers& workers) {
  const redgrid::RFencedLock lock(client, "report-lock");
  const redgrid::FencedGuard guard = lock.acquire(redgrid::Lease{1s});
  // Stalled, as by a pause of the whole machine, until another process has been and gone.
  workers.start({"successor"});
  workers.join();
  tour::check(!save(client, guard.token(), "stale"), "the store refuses the stalled holder");
  tour::check(client.command("HGET", "report", "text").text() == "successor",
              "the successor's report stands");
}

void take_over(const redgrid::Client& client, const std::string& name) {
  const redgrid::FencedGuard guard = redgrid::RFencedLock(client, "report-lock").acquire();
  tour::check(save(client, guard.token(), name),
              "the store accepts token " + std::to_string(guard.token()));
}

}  // namespace

int main(int argc, char** argv) {
  return tour::run(argc, argv, {{"A fenced lock", stall, take_over}});
}
