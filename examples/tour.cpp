// A tour of the core objects. In each scene this process runs `lead`, and the processes that it
// starts run `work`. They share nothing but the server.

#include <chrono>
#include <mutex>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include <fmt/ranges.h>

#include <redgrid/redgrid.hpp>

#include "stage.hpp"

using namespace std::chrono_literals;
using redgrid::Client;
using tour::check;
using tour::Workers;

namespace {

constexpr auto crew = {"ada", "bob", "eve"};
using Counts = redgrid::RMap<std::string, int>;

int total_of(const Counts& counts) {
  int total = 0;
  for (const auto& [name, count] : counts) total += count;
  return total;
}

namespace latch {

void work(const Client& client, const std::string& /*name*/) {
  redgrid::RCountDownLatch(client, "ready").count_down();
}

void lead(const Client& client, Workers& workers) {
  const redgrid::RCountDownLatch ready(client, "ready");
  ready.try_set_count(3);
  check(!ready.wait_for(10ms), "the latch is closed while its count is 3");
  workers.start(crew);
  check(ready.wait_for(30s), "it opens when three workers have counted down");
}

}  // namespace latch

namespace map {

void work(const Client& client, const std::string& name) {
  const redgrid::RMap<std::string, std::string> owners(client, "owners");
  if (owners.fast_put_if_absent("crown", name)) Counts(client, "crowned").fast_put(name, 1);

  // These calls are all under way at once, and share round trips.
  const auto visits = Counts(client, "visits").async();
  std::vector<redgrid::Future<int>> sums(1000);
  for (auto& sum : sums) sum = visits.add_and_get("home", 1);
  for (auto& sum : sums) sum.get();
}

void lead(const Client& client, Workers& workers) {
  workers.start(crew);
  workers.join();
  const auto crowned = Counts(client, "crowned").read_all_keys();
  check(crowned.size() == 1, fmt::format("one of three put-if-absent calls wins: {}", crowned));
  check(Counts(client, "visits").get("home") == 3000, "3 x 1000 async additions make 3000");
}

}  // namespace map

namespace lock {

void work(const Client& client, const std::string& /*name*/) {
  redgrid::RLock lock(client, "account-lock");
  const Counts account(client, "account");
  for (int i = 0; i < 200; ++i) {
    const std::scoped_lock held(lock);
    account.fast_put("balance", account.get_or_default("balance", 0) + 1);
  }
}

void lead(const Client& client, Workers& workers) {
  workers.start(crew);
  workers.join();
  check(Counts(client, "account").get("balance") == 600, "3 x 200 read-then-writes make 600");
}

}  // namespace lock

namespace crash {

void work(const Client& client, const std::string& name) {
  redgrid::Config config = client.config();
  config.lock_watchdog_timeout = 1s;  // the default is 30 s
  const Client impatient(config);
  const redgrid::LockGuard guard = redgrid::RLock(impatient, "report").acquire();
  redgrid::RQueue<std::string>(client, "holders").add(name);
  while (guard.held()) std::this_thread::sleep_for(10ms);
}

void lead(const Client& client, Workers& workers) {
  workers.start({"ada"});
  check(redgrid::RBlockingQueue<std::string>(client, "holders").poll(30s) == "ada",
        "ada holds the lock on a lease of 1 s");
  const redgrid::RLock report(client, "report");
  check(!report.try_acquire(1500ms), "she still has it after 1.5 s, because it is renewed");
  workers.kill();
  check(report.try_acquire(5s).has_value(), "after kill -9 her lease runs out, and we get it");
}

}  // namespace crash

namespace queue {

constexpr int go_home = 0;

void work(const Client& client, const std::string& name) {
  const redgrid::RBlockingQueue<int> jobs(client, "jobs");
  for (int job = jobs.take(); job != go_home; job = jobs.take()) {
    Counts(client, "sums").add_and_get(name, job);
    std::this_thread::sleep_for(1ms);
  }
}

void lead(const Client& client, Workers& workers) {
  workers.start(crew);
  std::vector<int> numbers(100);
  std::iota(numbers.begin(), numbers.end(), 1);
  const redgrid::RQueue<int> jobs(client, "jobs");
  jobs.add_all(numbers);
  jobs.add_all({go_home, go_home, go_home});
  workers.join();
  const Counts sums(client, "sums");
  check(total_of(sums) == 5050, fmt::format("1 to 100 add up to 5050: {}", sums.read_all_map()));
}

}  // namespace queue

namespace topic {

void work(const Client& client, const std::string& name) {
  const redgrid::RCountDownLatch heard(client, "heard");
  const redgrid::Subscription subscription =
      redgrid::RTopic<std::string>(client, "news").subscribe([&](const std::string& message) {
        if (message == "hello") Counts(client, "greeted").add_and_get(name, 1);
        heard.count_down();
      });
  redgrid::RCountDownLatch(client, "subscribed").count_down();
  heard.wait();
}

void lead(const Client& client, Workers& workers) {
  const redgrid::RCountDownLatch subscribed(client, "subscribed");
  subscribed.try_set_count(3);
  redgrid::RCountDownLatch(client, "heard").try_set_count(3);
  workers.start(crew);
  check(subscribed.wait_for(30s), "three workers have subscribed");
  redgrid::RTopic<std::string>(client, "news").publish("hello");
  workers.join();
  check(total_of(Counts(client, "greeted")) == 3, "each of them hears the one message");
}

}  // namespace topic

namespace limiter {

void work(const Client& client, const std::string& name) {
  const redgrid::RRateLimiter api(client, "api");
  for (int i = 0; i < 20; ++i) {
    if (api.try_acquire()) Counts(client, "granted").add_and_get(name, 1);
  }
}

void lead(const Client& client, Workers& workers) {
  const redgrid::RRateLimiter api(client, "api");
  api.set_rate(redgrid::RateType::overall, 25, 1h);
  workers.start(crew);
  workers.join();
  const Counts granted(client, "granted");
  check(total_of(granted) == 25,
        fmt::format("at 25 an hour, 25 of 60 tries succeed: {}", granted.read_all_map()));
  const redgrid::RateDecision next = api.try_acquire();
  check(!next && next.retry_after > 55min, "the next is told to come back in about an hour");
}

}  // namespace limiter
}  // namespace

int main(int argc, char** argv) {
  return tour::run(argc, argv,
                   {{"RCountDownLatch: wait for other processes", latch::lead, latch::work},
                    {"RMap: change shared entries atomically", map::lead, map::work},
                    {"RLock: one process at a time", lock::lead, lock::work},
                    {"RLock: outlive a holder that crashes", crash::lead, crash::work},
                    {"RBlockingQueue: each job goes to one worker", queue::lead, queue::work},
                    {"RTopic: each message goes to every worker", topic::lead, topic::work},
                    {"RRateLimiter: one budget for everyone", limiter::lead, limiter::work}});
}
