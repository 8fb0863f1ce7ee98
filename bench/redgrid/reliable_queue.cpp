// The reliable queue from Asio coroutines.

#include <string>

#include <redgrid/asio.hpp>
#include <redgrid/queues/reliable_queue.hpp>

#include "harness/coroutines.hpp"
#include "redgrid/objects.hpp"

namespace bench {
namespace {

using boost::asio::use_awaitable;

void reliable(Run& run) {
  const auto queue = redgrid::RReliableQueue<std::string>(connect(run), "queue").async();
  coroutines(run, [&](Caller& caller) -> Coroutine {
    while (caller.next()) {
      co_await queue.add(one_value())(use_awaitable);
      auto message = co_await queue.poll()(use_awaitable);
      check(message && message->value() == one_value());
      const bool acknowledged = co_await queue.acknowledge(*message)(use_awaitable);
      check(acknowledged);
    }
  });
  check(queue.empty().get());
}

const Workloads workloads{{"reliable.async", reliable}};

}  // namespace
}  // namespace bench
