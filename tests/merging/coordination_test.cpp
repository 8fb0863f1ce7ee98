#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <redgrid/locks/count_down_latch.hpp>
#include <redgrid/locks/fenced_lock.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/locks/permit_expirable_semaphore.hpp>
#include <redgrid/locks/rate_limiter.hpp>
#include <redgrid/locks/read_write_lock.hpp>
#include <redgrid/locks/semaphore.hpp>
#include <redgrid/queues/reliable_queue.hpp>
#include <redgrid/services/executor_service.hpp>
#include <redgrid/services/leader_elector.hpp>

#include "merging/twins.hpp"

namespace redgrid::test {
namespace {

/// What each twin has been given and must give back.
template <class Item>
class Kept {
 public:
  std::vector<Item>& of(const Twin& twin) { return items_.at(static_cast<std::size_t>(twin.way)); }
  [[nodiscard]] std::size_t size() const { return items_[0].size(); }
  void clear() { items_ = {}; }

  /// Shows whether there is an item, and keeps it.
  auto keeper() {
    return [this](Twin& twin, auto item) -> std::string {
      if (!item) return "nothing";
      std::string text = "granted";
      if constexpr (requires { item->token(); }) text += std::to_string(item->token());
      of(twin).push_back(std::move(*item));
      return text;
    };
  }

  /// Gives the items back in order.
  Move returner(Future<bool> (Item::*give_back)()) {
    return {"giving back", [this, give_back](Twin& twin, const Roll& r) {
              return outcome_of(twin, (of(twin).at(r.turn).*give_back)(), printed);
            }};
  }

 private:
  std::array<std::vector<Item>, 4> items_;
};

class MergedCoordination : public Twins {
 protected:
  static void occupy(const Twin& twin, const std::string& name = "{t}foreign") {
    twin.raw("DEL", name);
    twin.raw("SADD", name, "x");
  }

  /// One call on each of many objects, whose names end in their number.
  Steps across(const Move& move, std::size_t count) {
    Steps steps = run_of(move, "{t}", count);
    for (Step& step : steps) step.roll.name += std::to_string(step.roll.turn);
    return steps;
  }

  Kept<LockGuard> guards;
  const Move unlock = guards.returner(&LockGuard::unlock_async);
};

TEST_F(MergedCoordination, Latches) {
  // Its value is a unique id.
  sized_only = {"opened"};
  const auto scene = [](Twin& twin) {
    occupy(twin);
    twin.raw("SET", "{t}text", "three");
    twin.raw("SET", "{t}huge", "9007199254740995");
    RCountDownLatch(twin.client, "{t}latch").try_set_count(1005);
    RCountDownLatch(twin.client, "{t}short").try_set_count(4);
  };
  const Names names{"{t}latch", "{t}short", "{t}huge", "{t}open", "{t}text", "{t}foreign"};
  const Move count_down = MOVE(RCountDownLatch, count_down());
  play(names, scene, {count_down});
  play(names, scene, {FLOW(RCountDownLatch, wait_for(0ms)), count_down});
  expect_errors({Errc::wrong_type});
}

TEST_F(MergedCoordination, Semaphores) {
  const auto scene = [](Twin& twin) {
    occupy(twin);
    twin.raw("SET", "{t}text", "three");
    twin.raw("SET", "{t}full", "2147483645");
    twin.raw("SET", "{t}some", "5", "PX", "3600000");
  };
  const Names names{"{t}some", "{t}full", "{t}unset", "{t}text", "{t}foreign"};
  play(names, scene, {MOVE(RSemaphore, add_permits(r.key - 3))});

  // Changes that cancel out leave a semaphore that has been set.
  const Move there_and_back = MOVE(RSemaphore, add_permits(r.turn % 2 == 0 ? 1 : -1));
  compare(run_of(there_and_back, "{t}unset", 2));

  play(names, scene, {FLOW(RSemaphore, try_acquire(r.value)), FLOW(RSemaphore, release(r.value))});
  expect_errors({Errc::wrong_type, Errc::invalid_argument});
}

TEST_F(MergedCoordination, RateLimiters) {
  // The log has an entry for each request.
  ignored.emplace_back(":permits");
  const auto scene = [](Twin& twin) {
    occupy(twin);
    RRateLimiter(twin.client, "{t}wide").try_set_rate(RateType::overall, 1500, 1h);
    RRateLimiter(twin.client, "{t}narrow").try_set_rate(RateType::overall, 4, 1h);
  };
  const auto show = [](Twin&, const RateDecision& decision) {
    return (decision.granted ? "granted, " : "refused, ") + std::to_string(decision.remaining) +
           (decision.retry_after > 30min ? " left, wait" : " left");
  };
  play({"{t}wide", "{t}narrow", "{t}unset", "{t}foreign"}, scene,
       {MOVE_AS(true, show, RRateLimiter, try_acquire(1 + r.key))});
  expect_errors({Errc::wrong_type, Errc::not_configured, Errc::invalid_argument});
}

// A client has one contender for each lock, so only the steps of different locks meet.
TEST_F(MergedCoordination, Locks) {
  constexpr std::size_t count = 400;
  sized_only = {""};
  without_batches();
  for (const Move& take : {MOVE_AS(false, guards.keeper(), RLock, try_acquire()),
                           MOVE_AS(false, guards.keeper(), RFencedLock, try_acquire())}) {
    guards.clear();
    reset([](Twin& twin) {
      for (std::size_t i = 1; i < count; i += 10) {
        occupy(twin, "{t}" + std::to_string(i));
        twin.raw("HSET", "{t}" + std::to_string(i + 2), "rival", "1");
      }
    });
    compare_merged(across(take, count));
    for_each_twin([](Twin& twin) {
      twin.raw("DEL", "{t}2");
      occupy(twin, "{t}5");
    });
    compare_merged(run_of(unlock, "", guards.size()));
  }
  expect_errors({Errc::wrong_type});
}

LeaderElector elector(const Client& client, const std::string& /*name*/) {
  return LeaderElector(client, "node");
}

TEST_F(MergedCoordination, Elections) {
  sized_only = {""};
  without_batches();
  const Move stand = MOVE_AS(false, guards.keeper(), elector, try_lead(r.name));
  Steps steps = run_of(stand, "{t}", 300);
  for (Step& step : steps) step.roll.name += std::to_string(step.roll.wide % 200);
  compare_merged(steps);
  compare_merged(run_of(unlock, "", guards.size()));
}

TEST_F(MergedCoordination, ReadWriteLocks) {
  sized_only = {""};
  // Named after their owners.
  ignored.emplace_back("rwlock_timeout");
  without_batches();
  const Move read = MOVE_AS(false, guards.keeper(), RReadWriteLock, read_lock().try_acquire());
  const Move write = MOVE_AS(false, guards.keeper(), RReadWriteLock, write_lock().try_acquire());
  reset([](Twin& twin) { occupy(twin); });
  for (const auto& [first, second] : {std::pair(&read, &write), std::pair(&write, &read)}) {
    guards.clear();
    compare_merged(run_of(*first, "{t}lock", 300));
    compare_merged(run_of(*second, "{t}lock", 100));
    compare(run_of(*first, "{t}foreign", 5));
    compare(run_of(unlock, "", guards.size()));
  }
  expect_errors({Errc::wrong_type});
}

TEST_F(MergedCoordination, LeasedPermits) {
  using Semaphore = RPermitExpirableSemaphore;
  sized_only = {":timeout"};
  without_batches();
  Kept<PermitGuard> permits;
  const Move take = MOVE_AS(false, permits.keeper(), Semaphore, try_acquire(1 + r.key));
  reset([](Twin& twin) {
    occupy(twin);
    Semaphore(twin.client, "{t}seats").try_set_permits(1000);
  });
  compare_merged(run_of(take, "{t}seats", 400));
  for (const char* name : {"{t}unset", "{t}foreign"}) compare(run_of(take, name, 5));
  const Move release = permits.returner(&PermitGuard::release_async);
  compare_merged(run_of(release, "", permits.size()));
  expect_errors({Errc::wrong_type});
}

constexpr auto whether_added = [](Twin&, const std::optional<std::string>& id) {
  return id ? "added" : "refused";
};

TEST_F(MergedCoordination, ReliableQueues) {
  using Queue = RReliableQueue<int>;
  sized_only = {""};
  // The messages of one request share a claim.
  ignored.insert(ignored.end(), {"claims", "leases"});
  Kept<Message<int>> messages;
  const auto receive = [&](Twin& twin, std::optional<Message<int>> got) -> std::string {
    if (!got) return "nothing";
    const Message<int>& message = messages.of(twin).emplace_back(std::move(*got));
    return std::to_string(message.value()) + ", delivery " + std::to_string(message.deliveries());
  };
  const auto options = [](const Roll& r) {
    return MessageOptions{.priority = static_cast<std::uint8_t>(r.value),
                          .deduplication_id = r.other == 0 ? std::to_string(r.key) : ""};
  };
  const Move add = MOVE_AS(true, whether_added, Queue, add(r.wide));
  const Move add_with = MOVE_AS(true, whether_added, Queue, add(r.wide, options(r)));
  const Move add_text = MOVE_AS(true, whether_added, RReliableQueue<std::string>, add("text"));
  const Move poll = MOVE_AS(true, receive, Queue, poll());
  const auto settle = [&](Twin& twin, const Roll& r) {
    // Some come twice, and some not at all.
    Message<int>& message = messages.of(twin).at(r.other == 0 ? r.turn / 2 : r.turn);
    const auto queue = Queue(twin.client, r.name).async();
    return outcome_of(twin,
                      r.turn < 150   ? queue.acknowledge(message)
                      : r.value == 0 ? queue.release(message)
                      : r.value == 1 ? queue.reject(message)
                                     : queue.dead_letter(message),
                      printed);
  };
  const Move settling{"settling", settle};

  reset([](Twin& twin) { occupy(twin); });
  for (const Move* move : {&add_text, &add, &add_with, &poll}) {
    compare(run_of(*move, "{t}foreign", 3));
    compare(run_of(*move, "{t}queue", 3));
  }
  for (const Move* move : {&add, &add_with, &poll}) {
    compare_merged(run_of(*move, "{t}queue", flood_size));
  }
  without_batches();
  compare_merged(run_of(settling, "{t}queue", 300));
  compare_merged(run_of(poll, "{t}queue", flood_size));
  expect_errors({Errc::wrong_type, Errc::decode_failed});
}

TEST_F(MergedCoordination, Tasks) {
  sized_only = {""};
  static const NamedTask<void(int)> task("task");
  const auto scene = [](Twin& twin) { RExecutorService(twin.client, "{t}closed").shutdown(); };
  const auto named = [](const Roll& r) { return TaskOptions{.id = std::to_string(r.wide % 40)}; };
  play({"{t}jobs", "{t}closed"}, scene,
       {MOVE_AS(true, whether_added, RExecutorService, execute(task(r.key))),
        MOVE(RExecutorService, execute(task(r.key), named(r)))});
  expect_errors({Errc::shut_down});
}

}  // namespace
}  // namespace redgrid::test
