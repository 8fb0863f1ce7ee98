#include <algorithm>
#include <exception>
#include <numeric>
#include <string>
#include <vector>

#include <redgrid/queues/blocking_deque.hpp>
#include <redgrid/queues/blocking_queue.hpp>
#include <redgrid/queues/bounded_blocking_queue.hpp>
#include <redgrid/queues/reliable_queue.hpp>
#include <redgrid/stream.hpp>
#include <redgrid/topics/topic.hpp>

#include "objects/fixture.hpp"
#include "support/collector.hpp"
#include "support/job.hpp"

namespace redgrid::test {
namespace {

using Numbers = std::vector<int>;

struct Streams : Fixture {
  /// Returns once the streams of `reader` have heard the messages.
  void publish(const Client& reader, const Numbers& messages) const {
    const RTopic<int> last(reader, "{t}last");  // on the same connection
    Stream<int> marks = last.stream();
    for (const int message : messages) topic.publish(message);
    last.publish(0);
    marks.next().get();
  }

  RTopic<int> topic{client, "{t}news"};
  RBlockingQueue<int> queue{client, "jobs"};
};

Job<int> read(Stream<int> stream, int count, Collector<int> items) {
  for (int i = 0; i < count; ++i) {
    const int item = co_await stream.next();
    items.add(item);
  }
  co_return count;
}

TEST_F(Streams, ACoroutineReadsEitherKindInOrder) {
  const Collector<int> messages;
  const Collector<int> elements;
  read(topic.async().stream().get(), 200, messages).start();
  read(Stream(queue.async()), 200, elements).start();
  Numbers sent(200);
  std::iota(sent.begin(), sent.end(), 0);
  for (const int number : sent) topic.async().publish(number);
  queue.add_all(sent);
  EXPECT_EQ(messages.first(200), sent);
  EXPECT_EQ(elements.first(200), sent);
}

TEST_F(Streams, AQueueIsReadOnlyOnRequest) {
  queue.add_all({1, 2, 3});
  Stream jobs(queue);
  EXPECT_EQ(jobs.next().get(), 1);
  EXPECT_FALSE(eventually([&] { return queue.size() != 2; }, 30ms));
  jobs.next().wait();
  EXPECT_TRUE(eventually([&] { return queue.read_all() == Numbers{2, 3}; }));
}

TEST_F(Streams, ReadsAnyQueueThatHasATake) {
  queue.add(1);
  EXPECT_EQ(Stream(RBlockingDeque<int>(client, queue.name())).next().get(), 1);

  const RBoundedBlockingQueue<int> bounded(client, "bounded");
  bounded.try_set_capacity(1);
  bounded.put(2);
  EXPECT_EQ(Stream(bounded).next().get(), 2);
  EXPECT_EQ(bounded.remaining_capacity(), 1);

  const RReliableQueue<int> reliable(client, "reliable");
  reliable.add(3);
  Stream messages(reliable);
  messages.next().wait();
  EXPECT_EQ(messages.next().get().value(), 3);
}

TEST_F(Streams, Q1_DestructionLosesNoElement) {
  for (int round = 0; round < 50; ++round) {
    Stream jobs(queue);
    Future<int> job = jobs.next();
    Future<void> added = queue.async().add(round);
    jobs = {};
    const Result<int> taken = job.result();
    added.get();
    ASSERT_EQ(taken ? *taken : queue.poll(patience), round);
  }
  EXPECT_EQ(queue.size(), 0);
}

TEST_F(Streams, AWaitEndsOnRequestAndWithItsStreamOrClient) {
  for (const bool of_topic : {true, false}) {
    Client own = connect();
    const auto open = [&] {
      return of_topic ? RTopic<int>(own, "idle").stream()
                      : Stream(RBlockingQueue<int>(own, "idle"));
    };
    Stream<int> stream = open();
    Future<int> first = stream.next();
    Future<int> second = stream.next();
    Future<int> third = stream.next();
    second.cancel();
    EXPECT_FAILS(Errc::cancelled, second.get());
    const StopSoon stop;
    EXPECT_FAILS(Errc::cancelled, stream.next(stop.token()).get());
    stream = {};
    EXPECT_FAILS(Errc::cancelled, first.get());
    EXPECT_FAILS(Errc::cancelled, third.get());
    EXPECT_FAILS(Errc::invalid_argument, stream.next());

    stream = open();
    first = stream.next();
    own.shutdown();
    EXPECT_FAILS(Errc::shut_down, first.get());
    EXPECT_FAILS(Errc::shut_down, stream.next().get());
  }
}

TEST_F(Streams, KeepsItsClientRunning) {
  Stream messages = RTopic<int>(connect(), topic.name()).stream();
  Stream elements(RBlockingQueue<int>(connect(), queue.name()));
  topic.publish(1);
  queue.add(2);
  EXPECT_EQ(messages.next().get(), 1);
  EXPECT_EQ(elements.next().get(), 2);
}

TEST_F(Streams, MessagesGoOutInTheOrderOfAsking) {
  Stream news = topic.stream();
  std::vector<Future<int>> asked(20);
  std::ranges::generate(asked, [&] { return news.next(); });
  for (int i = 0; i < 20; ++i) topic.async().publish(i);
  int expected = 0;
  for (Future<int>& message : asked) EXPECT_EQ(message.get(), expected++);
}

TEST_F(Streams, AMessageThatNobodyClaimsKeepsItsPlace) {
  Stream news = topic.stream();
  static_cast<void>(news.next());
  publish(client, {1, 2, 3});
  Future<int> first = news.next();
  Future<int> second = news.next();
  second.wait();
  first = {};
  second = {};
  EXPECT_FAILS(Errc::cancelled, news.next(stopped_token()).get());
  for (const int expected : {1, 2, 3}) EXPECT_EQ(news.next().get(), expected);
}

TEST_F(Streams, AnUnreadableMessageFailsOnce) {
  Stream news = topic.stream();
  RTopic<std::string>(client, topic.name()).publish("junk");
  topic.publish(1);
  EXPECT_FAILS(Errc::decode_failed, news.next().get());
  EXPECT_EQ(news.next().get(), 1);
}

TEST_F(Streams, P5_AnOverflowIsReportedWhereItHappened) {
  Config few = config;
  few.max_backlog = 4;
  Config small = config;
  small.max_backlog_bytes = 400;
  for (const Config& limited : {few, small}) {
    const Client reader(limited);
    const RTopic<std::string> texts(reader, topic.name());
    Stream news = texts.stream();
    const auto text = [](char letter) { return std::string(100, letter); };
    for (const char letter : std::string("abcdefg")) texts.publish(text(letter));
    publish(reader, {});
    EXPECT_EQ(news.next().get(), text('a'));
    publish(reader, {8});
    for (const char letter : {'b', 'c', 'd'}) EXPECT_EQ(news.next().get(), text(letter));
    const Result<std::string> gap = news.next().result();
    ASSERT_FALSE(gap);
    EXPECT_EQ(gap.error().errc(), Errc::backlog_full);
    EXPECT_TRUE(mentions(gap.error().what(), "3 messages"));
    EXPECT_EQ(news.next().get(), "8");
  }
}

}  // namespace
}  // namespace redgrid::test
