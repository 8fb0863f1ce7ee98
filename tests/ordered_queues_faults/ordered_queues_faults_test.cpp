#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include <redgrid/queues/delayed_queue.hpp>
#include <redgrid/queues/priority_queue.hpp>
#include <redgrid/testing/process.hpp>
#include <redgrid/testing/proxy.hpp>
#include <redgrid/testing/redis_server.hpp>

#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using Numbers = std::vector<int>;

class OrderedQueueFaults : public ::testing::Test {
 protected:
  testing::RedisServer server;
  testing::Proxy proxy{server.port()};
  Client client{proxy.url()};
  RPriorityQueue<int> ranked{client, "ranked"};
  RBlockingQueue<int> jobs{client, "jobs"};
};

TEST_F(OrderedQueueFaults, Q3_AConsumerAloneGetsWhatADepartedClientOffered) {
  {
    const RDelayedQueue later(RQueue<int>(Client(server.url()), "jobs"));
    later.destroy();  // so that it moves nothing, however slowly it leaves
    later.offer(1, Delay{500ms});
    later.offer(2, Delay{900ms});
  }
  EXPECT_EQ(jobs.poll(600ms), std::nullopt);

  static_cast<void>(RDelayedQueue(jobs));
  EXPECT_EQ(jobs.poll(30s), 1);
  EXPECT_EQ(jobs.poll(30s), 2);
}

TEST_F(OrderedQueueFaults, Q6_OrderHoldsAndNobodyStallsWhenAnAdderIsKilled) {
  constexpr std::size_t clients = 4;
  constexpr std::size_t wave = 500;
  Numbers evens(50'000);
  std::ranges::generate(evens, [next = 0]() mutable { return next += 2; });
  Numbers shuffled = evens;
  std::ranges::shuffle(shuffled, std::minstd_rand(6));

  testing::Process victim({PRIORITY_ADDER, server.url()}, {.piped = true});
  ASSERT_EQ(victim.read_line(), "adding");
  {
    std::vector<std::jthread> adders;
    for (std::size_t index = 0; index < clients; ++index) {
      adders.emplace_back([&, index] {
        const auto queue =
            RPriorityQueue<int>(Client(server.url()), "ranked").with_timeout(1min).async();
        for (std::size_t first = index * wave; first < shuffled.size(); first += clients * wave) {
          std::vector<Future<void>> adds;
          for (std::size_t i = first; i < first + wave; ++i) adds.push_back(queue.add(shuffled[i]));
          for (auto& add : adds) add.get();
        }
      });
    }
    EXPECT_TRUE(eventually([&] { return ranked.with_timeout(1min).size() > 10'000; }, 2min));
    victim.kill();
    EXPECT_EQ(server.command({"KEYS", "*lock*"}).elements().size(), 0);
  }

  Numbers stored = ranked.read_all();
  EXPECT_TRUE(std::ranges::is_sorted(stored));
  EXPECT_GT(std::erase_if(stored, [](int number) { return number % 2 != 0; }), 0);
  EXPECT_TRUE(stored == evens);
}

TEST_F(OrderedQueueFaults, ALostReplyNeitherRepeatsAnAddNorLosesAPop) {
  const RPriorityQueue<int> descending(client, "descending", std::greater());
  const auto natural_add = proxy.drop_reply("integer plain");
  ranked.add_all({2, 1, 3});
  EXPECT_TRUE(natural_add.wait());
  const auto comparator_add = proxy.drop_reply("redisson_sortedset_lock:{descending}");
  descending.add(5);
  EXPECT_TRUE(comparator_add.wait());
  const auto pop = proxy.drop_reply("redisson_sortedset_lock:{ranked}");
  EXPECT_EQ(ranked.poll(), 1);
  EXPECT_TRUE(pop.wait());

  EXPECT_EQ(ranked.read_all(), (Numbers{2, 3}));
  EXPECT_EQ(descending.read_all(), Numbers{5});
}

TEST_F(OrderedQueueFaults, TransfersGoOnAfterALostReplyAndMoveEachElementOnce) {
  const RDelayedQueue later(jobs);
  const RDelayedQueue elsewhere(RQueue<int>(Client(server.url()), "jobs"));
  elsewhere.destroy();
  later.destroy();
  for (const int number : {1, 2, 3}) elsewhere.offer(number, Delay{0ms});
  ASSERT_TRUE(eventually([&] { return later.size() + jobs.size() == 3; }));

  const auto fault = proxy.drop_reply("$4\r\ntail\r\n");
  const RDelayedQueue reopened(jobs);
  ASSERT_TRUE(fault.wait());
  elsewhere.offer(4, Delay{0ms});
  EXPECT_TRUE(eventually([&] { return later.empty(); }));
  EXPECT_EQ(jobs.read_all(), (Numbers{1, 2, 3, 4}));
}

TEST_F(OrderedQueueFaults, ShutdownFinishesAddsAndPutsBackAnUnclaimedElement) {
  {
    const auto queue = RPriorityQueue<int>(Client(server.url()), "ranked", std::less()).async();
    queue.add_all({1, 9}).get();
    auto unclaimed = queue.poll();
    ASSERT_TRUE(eventually([&] { return unclaimed.ready(); }));
    for (const int number : {4, 2, 3}) queue.add(number);
  }
  EXPECT_EQ(ranked.read_all(), (Numbers{1, 2, 3, 4, 9}));
}

TEST_F(OrderedQueueFaults, HandlesThatAreGoneKeepOnlySoManyQueuesOpen) {
  const RDelayedQueue kept(jobs);
  for (int i = 0; i < 1200; ++i) {
    static_cast<void>(RDelayedQueue(RQueue<int>(client, std::to_string(i))));
  }
  const auto listens = [&](const std::string& name) {
    const std::string channel = "redisson_delay_queue_channel:{" + name + '}';
    return server.command({"PUBSUB", "CHANNELS", channel}).elements().size() == 1;
  };
  EXPECT_TRUE(eventually([&] { return listens("1199") && listens("jobs") && !listens("0"); }));
  EXPECT_TRUE(
      eventually([&] { return server.command({"PUBSUB", "CHANNELS"}).elements().size() == 1000; }));
}

}  // namespace
}  // namespace redgrid::test
