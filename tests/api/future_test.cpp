#include <algorithm>
#include <functional>
#include <future>
#include <memory>
#include <stdexcept>
#include <thread>

#include <redgrid/queues/blocking_queue.hpp>

#include "support/collector.hpp"
#include "support/failures.hpp"
#include "support/job.hpp"

namespace redgrid::test {
namespace {

struct Futures : ObjectTest {
  RBlockingQueue<int> queue{client, "queue"};
  RBlockingQueue<int, view::Async> async = queue.async();

  /// A call that the server refuses.
  [[nodiscard]] Future<Reply> failing() const { return client.async().command("NO-SUCH-COMMAND"); }
};

TEST_F(Futures, IsUnderWayWithoutBeingAsked) {
  Future<void> added = async.add(1);
  EXPECT_TRUE(eventually([&] { return added.ready(); }));
  EXPECT_EQ(queue.peek(), 1);
}

TEST_F(Futures, GivesItsOutcomeOnce) {
  Future<std::size_t> size = async.size();
  size.wait();
  EXPECT_TRUE(size.valid() && size.ready());
  EXPECT_EQ(size.get(), 0);

  EXPECT_FALSE(size.valid() || size.ready());
  EXPECT_FAILS(Errc::invalid_argument, size.get());
  EXPECT_FAILS(Errc::invalid_argument, size.wait());
  EXPECT_FAILS(Errc::invalid_argument, size.then([](auto) {}));
  EXPECT_EQ(size.result().error().errc(), Errc::invalid_argument);
  size.cancel();
}

TEST_F(Futures, MovesWhileUnderWay) {
  Future<int> taken;
  EXPECT_FALSE(taken.valid());
  taken = async.take();
  std::jthread other([moved = std::move(taken)]() mutable { EXPECT_EQ(moved.get(), 1); });
  queue.add(1);
}

TEST_F(Futures, ResultGivesAFallbackOnlyForAnError) {
  const Error error(Errc::timeout, "too late");
  const Result<std::string> kept(std::string("value"));
  const Result<std::string> failed(error);
  EXPECT_EQ(kept.value_or("fallback"), "value");
  EXPECT_EQ(failed.value_or("fallback"), "fallback");

  using Owned = Result<std::unique_ptr<int>>;
  EXPECT_EQ(*Owned(std::make_unique<int>(1)).value_or(std::make_unique<int>(2)), 1);
  EXPECT_EQ(*Owned(error).value_or(std::make_unique<int>(2)), 2);
}

TEST_F(Futures, ResultHoldsTheValue) {
  const Result<void> added = async.add_all({1, 2}).result();
  EXPECT_TRUE(added.has_value());
  added.value();

  Result<std::vector<int>> all = async.read_all().result();
  ASSERT_TRUE(all);
  all->push_back(3);
  EXPECT_EQ(std::as_const(all)->size(), 3);
  EXPECT_EQ(*all, std::as_const(all).value());
  EXPECT_EQ(*std::move(all), (std::vector{1, 2, 3}));
}

TEST_F(Futures, ResultHoldsTheError) {
  const Result<Reply> refused = failing().result();
  ASSERT_FALSE(refused);
  EXPECT_EQ(refused.error().code(), Errc::server_error);
  EXPECT_FAILS(Errc::server_error, refused.value());
  EXPECT_FAILS(Errc::server_error, refused->is_nil());

  client.command("SET", key("queue"), "text");
  EXPECT_FAILS(Errc::wrong_type, async.add(1).result().value());
}

TEST_F(Futures, CancelEndsAWaitButNotWhatHasEnded) {
  Future<int> waiting = async.take();
  waiting.cancel();
  waiting.cancel();
  EXPECT_FAILS(Errc::cancelled, waiting.get());

  queue.add(1);
  Future<int> ended = async.take();
  ended.wait();
  ended.cancel();
  EXPECT_EQ(ended.get(), 1);
}

TEST_F(Futures, ThenRunsOnAnotherThreadAndMayBlock) {
  const Collector<std::size_t> sizes;
  const auto look = [this, sizes, caller = std::this_thread::get_id()](const Result<void>& added) {
    EXPECT_TRUE(added);
    EXPECT_NE(std::this_thread::get_id(), caller);
    sizes.add(queue.size());
  };
  async.add(1).then(look);
  EXPECT_EQ(sizes.first(1).size(), 1);
  Future<void> ended = async.add(2);
  ended.wait();
  ended.then(look);
  EXPECT_EQ(sizes.first(2), (std::vector<std::size_t>{1, 2}));
}

TEST_F(Futures, ThenGetsErrorsAndLogsWhatItThrows) {
  failing().then([owned = std::make_unique<std::string>("saw ")](const Result<Reply>& refused) {
    throw std::runtime_error(*owned + refused.error().code().message());
  });
  EXPECT_TRUE(log.gets("saw " + make_error_code(Errc::server_error).message()));
}

TEST_F(Futures, ThenRunsOnEitherKindOfExecutor) {
  using Task = std::function<void()>;
  struct Executor {
    void execute(Task task) const { tasks.add(std::move(task)); }
    Collector<Task> tasks;
  };
  const Collector<Task> tasks;
  queue.add_all({1, 10});
  int sum = 0;
  const auto add = [&sum](Result<int> element) { sum += *element; };
  async.take().then(add, Executor{tasks});
  async.take().then(add, tasks.adder());

  const std::vector<Task> posted = tasks.first(2);
  EXPECT_EQ(sum, 0);
  for (const Task& task : posted) task();
  EXPECT_EQ(sum, 11);
}

TEST_F(Futures, ATaskThatItsExecutorDropsLosesNoElement) {
  const Collector<bool> dropped;
  queue.add(1);
  async.take().then([](auto) {}, [dropped](auto /*task*/) { dropped.add(true); });
  ASSERT_EQ(dropped.first(1).size(), 1);
  EXPECT_EQ(queue.poll(20s), 1);
}

TEST_F(Futures, AnyCoroutineAwaitsIt) {
  const auto sum_of_two = [](RBlockingQueue<int, view::Async> jobs) -> Job<int> {
    const int first = co_await jobs.take();
    co_await jobs.add(10);
    Future<int> ended = jobs.take();
    ended.wait();
    const int second = co_await ended;
    co_return first + second;
  };
  std::future<int> job = sum_of_two(async).start();
  EXPECT_EQ(job.wait_for(0s), std::future_status::timeout);
  queue.add(1);
  EXPECT_EQ(job.get(), 11);
}

TEST_F(Futures, AwaitingThrowsTheError) {
  // Caught inside, because ThreadSanitizer cannot follow an exception through a standard future.
  const auto await = [](Future<Reply> future) -> Job<std::optional<Errc>> {
    try {
      co_await future;
    } catch (const Error& error) {
      co_return error.errc();
    }
    co_return std::nullopt;
  };
  Batch batch(client);
  EXPECT_EQ(await(failing()).start().get(), Errc::server_error);
  EXPECT_EQ(await({}).start().get(), Errc::invalid_argument);
  EXPECT_EQ(await(client.in(batch).command("PING")).start().get(), Errc::would_deadlock);
}

TEST_F(Futures, ThenMayBeAttachedBeforeABatchIsExecuted) {
  const Collector<Result<bool>> outcomes;
  Batch batch(client);
  queue.in(batch).offer(1).then(outcomes.adder());
  batch.execute();
  EXPECT_TRUE(outcomes.first(1).at(0).value());
}

TEST_F(Futures, OnlyAnErrorThatNobodySawIsLogged) {
  EXPECT_FALSE(client.async().command("SEEN").result());
  async.take().cancel();
  client.async().command("UNSEEN");
  EXPECT_TRUE(log.gets("UNSEEN"));
  client.shutdown();
  EXPECT_EQ(std::ranges::count(log.text(), '\n'), 1);
}

TEST_F(Futures, OutlivesItsClient) {
  Future<void> added;
  Future<int> waiting;
  {
    const Client brief = connect();
    added = RQueue<int>(brief, "queue").async().add(1);
    waiting = RBlockingQueue<int>(brief, "empty").async().take();
  }
  EXPECT_TRUE(added.result());
  const Collector<Result<int>> outcomes;
  waiting.then(outcomes.adder());
  EXPECT_EQ(outcomes.first(1).at(0).error().errc(), Errc::shut_down);
}

}  // namespace
}  // namespace redgrid::test
