#include <algorithm>
#include <array>
#include <exception>
#include <memory>
#include <optional>
#include <thread>

#include <boost/asio/any_completion_handler.hpp>
#include <boost/asio/as_tuple.hpp>
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/deferred.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/experimental/awaitable_operators.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/io_context_strand.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>

#include <redgrid/asio.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/queues/blocking_queue.hpp>
#include <redgrid/services/election_core.hpp>
#include <redgrid/topics/topic.hpp>

#include "support/collector.hpp"
#include "support/failures.hpp"

namespace redgrid::test {
namespace {

namespace asio = boost::asio;
using asio::use_awaitable;
using Coroutine = asio::awaitable<void>;

static_assert(detail::election::LazyCoroutine<Coroutine>, "run_if_leader must refuse it");

std::optional<Errc> errc_in(const std::exception_ptr& error) {
  return error ? errc_of([&] { std::rethrow_exception(error); }) : std::nullopt;
}

struct Asio : ObjectTest {
  RBlockingQueue<int> queue{client, "queue"};
  RBlockingQueue<int, view::Async> async = queue.async();
  RLock lock{client, "lock"};
  asio::io_context io;

  void spawn(Coroutine coroutine) {
    asio::co_spawn(io, std::move(coroutine), [](const std::exception_ptr& error) {
      if (error) std::rethrow_exception(error);
    });
  }

  /// Runs the coroutine, and all else that `io` has to do.
  void run(const auto& coroutine) {
    spawn(coroutine());
    io.run();
  }
};

TEST_F(Asio, ACoroutineGetsValuesAndErrorsOnItsOwnThread) {
  const auto thread = std::this_thread::get_id();
  run([&]() -> Coroutine {
    co_await async.add(1)(use_awaitable);
    const int element = co_await async.take()(use_awaitable);
    EXPECT_EQ(element, 1);

    Future<Reply> refused = client.async().command("NO-SUCH-COMMAND");
    const auto [error, reply] = co_await refused(asio::as_tuple(use_awaitable));
    EXPECT_EQ(errc_in(error), Errc::server_error);
    EXPECT_FALSE(refused.valid());
    EXPECT_EQ(std::this_thread::get_id(), thread);
  });
  EXPECT_FAILS(Errc::invalid_argument, Future<int>()(asio::detached));
}

TEST_F(Asio, AnErrorIsThrownIntoTheCoroutine) {
  client.command("SET", key("queue"), "text");
  const auto add = [&]() -> Coroutine { co_await async.add(1)(use_awaitable); };
  EXPECT_FAILS(Errc::wrong_type, run(add));
}

TEST_F(Asio, CoroutinesOnOneThreadExcludeEachOther) {
  int total = 0;
  const auto increment = [&]() -> Coroutine {
    LockGuard guard = co_await lock.async().acquire()(use_awaitable);
    const int seen = total;
    co_await async.size()(use_awaitable);
    total = seen + 1;
    const bool released = co_await guard.unlock_async()(use_awaitable);
    EXPECT_TRUE(released);
  };
  for (int i = 0; i < 30; ++i) spawn(increment());
  io.run();
  EXPECT_EQ(total, 30);
}

TEST_F(Asio, ACallbackWithoutAnExecutorRunsOnThePoolAndMayBlock) {
  const Collector<std::size_t> sizes;
  async.add(1)([this, add = std::make_unique<Collector<std::size_t>>(sizes)](
                   const std::exception_ptr& error) { add->add(error ? 0 : queue.size()); });
  EXPECT_EQ(sizes.first(1), std::vector<std::size_t>{1});
}

TEST_F(Asio, ABoundCallbackNeverRunsInlineAndKeepsItsContextRunning) {
  std::vector<int> elements;
  const auto keep = asio::bind_executor(
      io, [&](const std::exception_ptr& /*error*/, int element) { elements.push_back(element); });
  queue.add(1);
  Future<int> ended = async.take();
  ended.wait();
  asio::post(io, [&] {
    ended(keep);
    EXPECT_TRUE(elements.empty());
  });
  async.take()(keep);
  io.poll();
  EXPECT_FALSE(io.stopped());

  queue.add(2);
  io.run();
  EXPECT_EQ(elements, (std::vector{1, 2}));
}

TEST_F(Asio, CallbacksRunInsideTheirStrandsInTheOrderOfTheCalls) {
  asio::thread_pool pool(3);
  const std::array strands{asio::make_strand(pool), asio::make_strand(pool)};
  std::array<std::vector<std::size_t>, 2> order;
  // In a batch, because a handler given to a future that has ended is posted at once, out of turn.
  Batch batch(client);
  for (std::size_t i = 0; i < 300; ++i) {
    const std::size_t lane = i / 3 % 2;
    queue.in(batch).add(1)(
        asio::bind_executor(strands.at(lane), [&, lane, i](const std::exception_ptr&) {
          EXPECT_TRUE(strands.at(lane).running_in_this_thread());
          order.at(lane).push_back(i);
        }));
  }
  batch.execute();
  pool.join();
  for (const auto& seen : order) {
    EXPECT_EQ(seen.size(), 150);
    EXPECT_TRUE(std::ranges::is_sorted(seen));
  }
}

TEST_F(Asio, TheOlderKindOfStrandWorksToo) {
  const asio::io_context::strand strand(io);
  bool inside = false;
  async.add(1)(asio::bind_executor(
      strand, [&](const std::exception_ptr&) { inside = strand.running_in_this_thread(); }));
  io.run();
  EXPECT_TRUE(inside);
}

TEST_F(Asio, ATypeErasedHandlerKeepsItsExecutorAndItsSlot) {
  asio::cancellation_signal signal;
  std::optional<Errc> code;
  const auto note = [&](const std::exception_ptr& error, int /*element*/) {
    EXPECT_TRUE(io.get_executor().running_in_this_thread());
    code = errc_in(error);
  };
  asio::any_completion_handler<void(std::exception_ptr, int)> handler(
      asio::bind_executor(io, asio::bind_cancellation_slot(signal.slot(), note)));
  async.take()(std::move(handler));
  signal.emit(asio::cancellation_type::terminal);
  io.run();
  EXPECT_EQ(code, Errc::cancelled);
}

TEST_F(Asio, AHandlerThatThrowsHoldsUpNoOther) {
  int called = 0;
  Batch batch(client);
  for (int i = 0; i < 3; ++i) {
    queue.in(batch).add(i)(asio::bind_executor(io, [&](const std::exception_ptr&) {
      if (++called == 1) throw std::runtime_error("first");
    }));
  }
  batch.execute();
  EXPECT_THROW(io.run(), std::runtime_error);
  io.run();
  EXPECT_EQ(called, 3);
}

TEST_F(Asio, UseFutureGivesAStandardFuture) {
  async.add(1)(asio::use_future).get();
  std::future<int> element = async.take()(asio::use_future);
  EXPECT_EQ(element.get(), 1);
  EXPECT_TRUE(lock.async().acquire()(asio::use_future).get().held());
  EXPECT_FAILS(Errc::server_error, client.async().command("NO-SUCH")(asio::use_future).get());
}

TEST_F(Asio, DeferredOperationsChain) {
  auto then_take = asio::deferred(
      [this](const std::exception_ptr& /*error*/) { return async.take()(asio::deferred); });
  auto chain = async.add(7)(asio::deferred)(std::move(then_take));
  EXPECT_EQ(std::move(chain)(asio::use_future).get(), 7);
}

TEST_F(Asio, DetachedRunsTheOperationAndDropsItsValue) {
  lock.async().acquire()(asio::detached);
  async.add(1)(asio::detached);
  EXPECT_EQ(queue.poll(20s), 1);
  EXPECT_TRUE(lock.try_acquire(20s));
}

TEST_F(Asio, AValueWithoutADefaultComesAsAnOptional) {
  struct Id {
    explicit Id(std::string_view bytes) : text(bytes) {}
    std::string text;
  };
  struct IdCodec {
    static std::string encode(const Id& id) { return id.text; }
    static Id decode(std::string_view bytes) { return Id(bytes); }
  };
  const auto ids = RBlockingQueue<Id>(client, "queue", IdCodec()).async();
  queue.add(5);
  run([&]() -> Coroutine {
    const std::optional<Id> id = co_await ids.take()(use_awaitable);
    EXPECT_EQ(id.value().text, "5");

    Future<Id> cancelled = ids.take();
    cancelled.cancel();
    const auto [error, none] = co_await cancelled(asio::as_tuple(use_awaitable));
    EXPECT_EQ(errc_in(error), Errc::cancelled);
    EXPECT_FALSE(none);
  });
}

TEST_F(Asio, ACancellationSlotCancelsTheWait) {
  const Collector<std::optional<Errc>> codes;
  const auto note = [codes](const std::exception_ptr& error, int) { codes.add(errc_in(error)); };
  asio::cancellation_signal signal;
  async.take()(asio::bind_cancellation_slot(signal.slot(), asio::bind_executor(io, note)));
  signal.emit(asio::cancellation_type::total);
  io.run();
  EXPECT_FALSE(signal.slot().has_handler());

  async.take()(asio::bind_cancellation_slot(signal.slot(), note));
  signal.emit(asio::cancellation_type::terminal);
  EXPECT_EQ(codes.first(2), std::vector<std::optional<Errc>>(2, Errc::cancelled));
  signal.emit(asio::cancellation_type::terminal);

  queue.add(1);
  EXPECT_EQ(queue.poll(20s), 1);
}

TEST_F(Asio, AwaitableOperatorsRaceAndJoin) {
  using asio::experimental::awaitable_operators::operator||;
  using asio::experimental::awaitable_operators::operator&&;
  LockGuard holder = lock.acquire();
  run([&]() -> Coroutine {
    asio::steady_timer timer(io, 10ms);
    auto race = lock.async().acquire()(use_awaitable) || timer.async_wait(use_awaitable);
    const auto winner = co_await std::move(race);
    EXPECT_EQ(winner.index(), 1);

    auto both = async.take()(use_awaitable) && async.add(3)(use_awaitable);
    const int element = co_await std::move(both);
    EXPECT_EQ(element, 3);
  });
  holder.unlock();
  EXPECT_TRUE(lock.try_acquire(20s)) << "the loser left the line";
}

TEST_F(Asio, AnElementGoesBackIfItsContextOutlivesTheClient) {
  const RQueue<int> outlived(client, "outlived");
  outlived.add(1);
  {
    asio::io_context stopped;
    const Client brief(client.config());
    Future<std::optional<int>> polled = RQueue<int>(brief, "outlived").async().poll();
    polled.wait();
    polled(asio::bind_executor(stopped, [](const std::exception_ptr&, auto) { FAIL(); }));
  }
  EXPECT_EQ(outlived.peek(), 1);
}

TEST_F(Asio, DestroyingAContextCancelsItsOperationsAndLosesNothing) {
  const auto alive = std::make_shared<int>();
  const auto never = [alive](const std::exception_ptr&, auto) { ADD_FAILURE() << "called"; };
  const auto coroutine = [&](std::shared_ptr<int> /*kept*/) -> Coroutine {
    co_await async.take()(use_awaitable);
    ADD_FAILURE() << "resumed";
  };
  const RQueue<int> ready(client, "ready");
  ready.add(1);
  {
    asio::io_context brief;
    asio::co_spawn(brief, coroutine(alive), asio::detached);
    async.take()(asio::bind_executor(asio::make_strand(brief), never));
    brief.poll();

    Future<std::optional<int>> polled = ready.async().poll();
    polled.wait();
    polled(asio::bind_executor(brief, never));
    lock.async().acquire()(asio::bind_executor(brief, never));
  }
  EXPECT_EQ(alive.use_count(), 2) << "the handlers and the coroutine are gone";
  EXPECT_TRUE(eventually([&] { return ready.peek() == 1; }));
  EXPECT_TRUE(lock.try_acquire(20s));
  queue.add(2);
  EXPECT_EQ(queue.poll(20s), 2);
}

TEST_F(Asio, AContextMayGoWhileRepliesArrive) {
  queue.add_all(std::vector<int>(200, 1));
  for (int round = 0; round < 40; ++round) {
    asio::io_context brief;
    for (int i = 0; i < 5; ++i) async.poll()(asio::bind_executor(brief, [](auto&&...) {}));
    std::this_thread::sleep_for(round * 10us);
  }
  EXPECT_TRUE(eventually([&] { return queue.size() == 200; }));
}

TEST_F(Asio, AShutdownCompletesWaitingHandlers) {
  std::optional<Errc> code;
  async.take()(asio::bind_executor(
      io, [&](const std::exception_ptr& error, int /*element*/) { code = errc_in(error); }));
  client.shutdown();
  io.run();
  EXPECT_EQ(code, Errc::shut_down);
}

TEST_F(Asio, ThenTakesAnAsioExecutor) {
  auto work = asio::make_work_guard(io);
  async.size().then(
      [&](const Result<std::size_t>& size) {
        EXPECT_TRUE(size && io.get_executor().running_in_this_thread());
        work.reset();
      },
      io.get_executor());
  EXPECT_EQ(io.run(), 1);
  client.shutdown();  // its thread may still be inside the executor, which must outlive that
}

Coroutine relay(RTopic<int, view::Async> topic, RBlockingQueue<int> queue, int& relayed) {
  Stream<int> messages = co_await topic.stream()(use_awaitable);
  Stream elements(queue);
  const int element = co_await elements.next()(use_awaitable);
  co_await topic.publish(element)(use_awaitable);
  relayed = co_await messages.next()(use_awaitable);
}

TEST_F(Asio, AwaitsStreams) {
  int relayed = 0;
  queue.add(7);
  spawn(relay(RTopic<int>(client, "topic").async(), queue, relayed));
  io.run();
  EXPECT_EQ(relayed, 7);
}

}  // namespace
}  // namespace redgrid::test
