// A shop that reserves stock, and has the Java service in Shipping.java ship the order. They share
// a lock, a map, a queue of structs and a topic.
//
//   shop ITEM QUANTITY

#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <mutex>
#include <stdexcept>
#include <string>

#include <redgrid/client.hpp>
#include <redgrid/collections/map.hpp>
#include <redgrid/json.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/queues/queue.hpp>
#include <redgrid/stream.hpp>
#include <redgrid/topics/topic.hpp>
#include <redgrid/values/atomic.hpp>

namespace {

struct Order {
  std::int64_t id = 0;
  std::string item;
  std::int32_t quantity = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Order, id, item, quantity)

void reserve(const redgrid::Client& client, const Order& order) {
  redgrid::RLock lock(client, "stock-lock");
  const redgrid::RMap<std::string, std::int32_t> stock(client, "stock");  // Java's Integer

  const std::scoped_lock held(lock);  // Java takes the same lock to restock
  const std::int32_t left = stock.get_or_default(order.item, 0);
  if (left < order.quantity) throw std::runtime_error(std::to_string(left) + " in stock");
  stock.fast_put(order.item, left - order.quantity);
}

}  // namespace

int main(int argc, char** argv) try {
  int quantity = 0;
  if (argc == 3) std::from_chars(argv[2], argv[2] + std::strlen(argv[2]), quantity);
  if (quantity < 1) throw std::invalid_argument("usage: shop ITEM QUANTITY");

  auto config = redgrid::Config::from_env();
  config.codec = redgrid::Codec::kryo;  // Redisson's default
  const redgrid::Client client(config);

  const Order order{redgrid::RAtomicLong(client, "order-id").increment_and_get(), argv[1],
                    quantity};
  reserve(client, order);

  // A topic stores nothing, so listen first. Structs cross as JSON, because Kryo cannot share them.
  const std::string channel = "shipped:" + std::to_string(order.id);
  redgrid::Stream news = redgrid::RTopic<std::string>(client, channel).stream();
  redgrid::RQueue<Order>(client, "orders", redgrid::Codec::typed_json).add(order);
  std::cout << news.next().get() << '\n';
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
