// A service with an Asio of its own, whose event loop and timers run beside redgrid's.
//   asio_service URL

#include <chrono>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <redgrid/asio.hpp>
#include <redgrid/client.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/queues/blocking_queue.hpp>

#include "check.hpp"

namespace {

using namespace std::chrono_literals;
namespace asio = boost::asio;
using Jobs = redgrid::RBlockingQueue<std::string>;

asio::awaitable<void> produce(redgrid::Client client) {
  const auto lock = redgrid::RLock(client, "jobs-lock").async();
  const auto jobs = Jobs(client, "jobs").async();
  redgrid::LockGuard guard = co_await lock.acquire()(asio::use_awaitable);
  asio::steady_timer timer(co_await asio::this_coro::executor, 20ms);
  co_await timer.async_wait(asio::use_awaitable);
  auto added = jobs.add("job");
  co_await added(asio::use_awaitable);
  const bool released = co_await guard.unlock_async()(asio::use_awaitable);
  check(released, "the lock is held across the timer");
}

bool is_cancelled(const std::exception_ptr& error) {
  try {
    if (error) std::rethrow_exception(error);
  } catch (const redgrid::Error& thrown) {
    return thrown.errc() == redgrid::Errc::cancelled;
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  const redgrid::Client client(std::vector<std::string>(argv, argv + argc).at(1));
  asio::io_context context;

  bool cancelled = false;
  asio::cancellation_signal stop;
  const auto on_idle = [&](std::exception_ptr error, const std::string& /*job*/) {
    cancelled = is_cancelled(error);
  };
  Jobs(client, "idle")
      .async()
      .take()(asio::bind_cancellation_slot(stop.slot(), asio::bind_executor(context, on_idle)));

  std::string taken;
  const auto on_job = [&](std::exception_ptr error, std::string job) {
    if (error) std::rethrow_exception(error);
    check(context.get_executor().running_in_this_thread(), "a handler runs on its own executor");
    taken = std::move(job);
    stop.emit(asio::cancellation_type::terminal);
  };
  Jobs(client, "jobs").async().take()(asio::bind_executor(context, on_job));

  asio::co_spawn(context, produce(client), [](std::exception_ptr error) {
    if (error) std::rethrow_exception(error);
  });
  context.run();
  check(taken == "job", "the handler gets the coroutine's job");
  check(cancelled, "the cancellation slot ends the idle wait");
}
