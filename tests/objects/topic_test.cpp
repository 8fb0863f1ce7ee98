#include <atomic>
#include <mutex>
#include <stdexcept>

#include <redgrid/topics/topic.hpp>

#include "objects/fixture.hpp"
#include "support/collector.hpp"

namespace redgrid::test {
namespace {

using Numbers = std::vector<int>;

struct Topic : Fixture {
  RTopic<int> topic{client, "news"};
  Collector<int> heard;
  Collector<Error> errors;
};

TEST_F(Topic, IsAChannelOfBareEncodedMessages) {
  Collector<std::string> raw;
  const Subscription subscription = RTopic<std::string>(client, "news").subscribe(raw.adder());
  client.command("PUBLISH", key("news"), "by hand");
  topic.publish(-5);
  RTopic<int>(client, "news", Codec::kryo).publish(1);
  EXPECT_EQ(raw.first(3), (Strings{"by hand", "-5", "\x02\x02"}));
  EXPECT_EQ(stored_keys(), Strings());
}

TEST_F(Topic, EachListenerHearsEveryMessageInOrder) {
  const std::array<Collector<int>, 2> others;
  const std::array subscriptions{topic.subscribe(heard.adder()),
                                 topic.async().subscribe(others[0].adder()).get(),
                                 RTopic<int>(connect(), "news").subscribe(others[1].adder())};
  Numbers sent;
  for (int i = 0; i < 500; ++i) topic.async().publish(sent.emplace_back(i));
  EXPECT_EQ(heard.first(500), sent);
  for (const auto& other : others) EXPECT_EQ(other.first(500), sent);
}

TEST_F(Topic, AListenerHearsOnlyItsOwnChannelAndOnlyWhileSubscribed) {
  Collector<std::string> named;
  const Subscription subscription =
      RTopic<int>(client, "n*").subscribe([add = named.adder()](const std::string& channel, int n) {
        add(channel + '=' + std::to_string(n));
      });
  topic.publish(1);
  RTopic<int>(client, "n*").publish(2);
  EXPECT_EQ(named.first(1), Strings{"n*=2"});
}

TEST_F(Topic, CarriesEmptyBinaryAndLargeMessages) {
  const RTopic<std::string> bytes(client, "news");
  Collector<std::string> raw;
  const Subscription subscription = bytes.subscribe(raw.adder());
  const Strings messages{"", std::string("\0\r\n", 3), std::string(2'000'000, 'x')};
  for (const std::string& message : messages) bytes.publish(message);
  EXPECT_TRUE(raw.first(3) == messages);
}

TEST_F(Topic, CountsClientsAndPublishesInEveryView) {
  in_each_deferred_view(topic, [&](auto view, auto outcome) {
    EXPECT_TRUE(eventually([&] { return outcome(view.count_subscribers()) == 0; }));
    const Collector<int> own;
    const std::array subscriptions{topic.subscribe(own.adder()), topic.subscribe(own.adder())};
    EXPECT_EQ(outcome(view.count_subscribers()), 1);
    outcome(view.publish(7));
    EXPECT_EQ(own.first(2), (Numbers{7, 7}));
  });
}

TEST_F(Topic, OneListenerLeavesAndTheOthersStay) {
  const Collector<int> gone;
  Subscription leaving = topic.subscribe(gone.adder());
  Subscription replaced = topic.subscribe(gone.adder());
  EXPECT_TRUE(leaving);
  leaving.unsubscribe();
  leaving.unsubscribe();
  EXPECT_FALSE(leaving);
  replaced = topic.subscribe(heard.adder());

  topic.publish(1);
  EXPECT_EQ(heard.first(1), Numbers{1});
  EXPECT_EQ(gone.items(), Numbers());
}

TEST_F(Topic, ASubscriptionThatNobodyClaimsEnds) {
  auto unclaimed = topic.async().subscribe(heard.adder());
  unclaimed.wait();
  EXPECT_EQ(topic.count_subscribers(), 1);
  unclaimed = {};
  EXPECT_TRUE(eventually([&] { return topic.count_subscribers() == 0; }));
}

TEST_F(Topic, UnsubscribingWaitsForTheCallbackAndDestroysIt) {
  std::atomic<bool> returned = false;
  const auto captured = std::make_shared<int>();
  Subscription subscription = topic.subscribe([&, captured](int message) {
    heard.add(message);
    std::this_thread::sleep_for(30ms);
    returned = true;
  });
  topic.publish(1);
  ASSERT_EQ(heard.first(1), Numbers{1});
  subscription.unsubscribe();
  EXPECT_TRUE(returned);
  EXPECT_EQ(captured.use_count(), 1);
}

TEST_F(Topic, ACallbackMayPublishAndUnsubscribe) {
  const RTopic<int> echo(client, "echo");
  const Subscription echoes = echo.subscribe(heard.adder());
  std::mutex assigned;
  Subscription once;
  {
    const std::scoped_lock lock(assigned);
    once = topic.subscribe([&, echo, own = std::make_unique<int>(10)](int message) {
      {
        const std::scoped_lock inner(assigned);
        once.unsubscribe();
      }
      echo.publish(message + *own);
    });
  }
  topic.publish(1);
  topic.publish(2);
  EXPECT_EQ(heard.first(1), Numbers{11});
  const std::scoped_lock lock(assigned);
  EXPECT_FALSE(once);
}

TEST_F(Topic, WhatCannotBeDeliveredIsReportedAndSkipped) {
  const auto picky = [add = heard.adder()](int message) {
    if (message == 1) throw std::runtime_error("not one");
    add(message);
  };
  const Subscription subscription = topic.subscribe(picky, errors.adder());
  RTopic<std::string>(client, "news").publish("junk");
  topic.publish(1);
  topic.publish(2);

  EXPECT_EQ(heard.first(1), Numbers{2});
  const std::vector<Error> reported = errors.items();
  ASSERT_EQ(reported.size(), 2);
  EXPECT_EQ(reported[0].errc(), Errc::decode_failed);
  EXPECT_EQ(reported[1].errc(), Errc::callback_failed);
  EXPECT_TRUE(mentions(reported[1].what(), "RTopic \"" + key("news")));
  EXPECT_TRUE(mentions(reported[1].what(), "not one"));
}

TEST_F(Topic, ErrorsAreLoggedWithoutAHandlerOrIfItThrows) {
  const auto failing = [](const Error&) { throw std::runtime_error("handler broke"); };
  const std::array subscriptions{
      topic.subscribe([](int) { throw std::runtime_error("unhandled"); }),
      topic.subscribe([](int) { throw 1; }, failing)};
  topic.publish(1);
  EXPECT_TRUE(log.gets("unhandled"));
  EXPECT_TRUE(log.gets("handler broke"));
}

}  // namespace
}  // namespace redgrid::test
