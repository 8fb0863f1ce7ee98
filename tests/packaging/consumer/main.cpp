// A shop and a warehouse that share a lock, a map, a queue, a topic, a rate limiter and a latch.
//   service URL        runs both, each with a client of its own
//   service URL shop   runs the shop alone, beside the Java warehouse (com.example.Warehouse)

#include <chrono>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <redgrid/redgrid.hpp>

#include "check.hpp"

namespace {

using namespace std::chrono_literals;

constexpr int order_count = 3;
constexpr auto patience = 1min;

struct Shared {
  redgrid::Client client;
  redgrid::RBlockingQueue<std::string> orders{client, "orders"};
  redgrid::RLock stock_lock{client, "stock-lock"};
  redgrid::RMap<std::string, int> stock{client, "stock"};
  redgrid::RRateLimiter couriers{client, "couriers"};
  redgrid::RTopic<std::string> news{client, "news"};
  redgrid::RCountDownLatch handled{client, "handled"};
};

void run_warehouse(const redgrid::Config& config) {
  Shared shared{redgrid::Client(config)};
  for (int i = 0; i < order_count; ++i) {
    const std::string item = shared.orders.take();
    std::unique_lock held(shared.stock_lock, std::try_to_lock);
    if (!held) {
      shared.news.publish("waiting for the stock");
      held.lock();
    }
    if (shared.couriers.try_acquire()) {
      shared.stock.fast_put(item, shared.stock.get(item).value() - 1);
      shared.news.publish("shipped " + item);
    } else {
      shared.news.publish("delayed " + item);
    }
    held.unlock();
    shared.handled.count_down();
  }
}

void run_shop(const redgrid::Config& config) {
  const Shared shared{redgrid::Client(config)};
  const redgrid::RBlockingQueue<std::string> inbox(shared.client, "shop-inbox");
  const redgrid::Subscription subscription =
      shared.news.subscribe([&](const std::string& message) { inbox.add(message); });
  const auto expect_news = [&](const std::string& message) {
    check(inbox.poll(patience) == message, "the next news is: " + message);
  };

  shared.handled.try_set_count(order_count);
  shared.couriers.set_rate(redgrid::RateType::overall, 3, 1h);
  check(shared.couriers.try_acquire().remaining == 2, "the shop leaves two couriers");

  redgrid::LockGuard guard = shared.stock_lock.acquire();
  shared.orders.add_all({"tea", "crème", "tea"});
  expect_news("waiting for the stock");
  shared.stock.put_all({{"tea", 10}, {"crème", 5}});
  check(guard.unlock(), "the shop still held the lock");

  check(shared.handled.wait_for(patience), "the warehouse handles every order");
  expect_news("shipped tea");
  expect_news("shipped crème");
  expect_news("delayed tea");
  check(shared.stock.get("tea") == 9 && shared.stock.get("crème") == 4, "two items have left");
  check(shared.couriers.available_permits() == 0, "no courier is left");
  check(shared.stock_lock.try_acquire().has_value(), "the warehouse has released the lock");
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  auto config = redgrid::Config::from_url(arguments.at(0));
  config.codec = redgrid::Codec::kryo;
  std::jthread warehouse;
  if (arguments.back() != "shop") warehouse = std::jthread(run_warehouse, config);
  run_shop(config);
}
