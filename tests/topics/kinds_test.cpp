#include <string>

#include <redgrid/testing/redis_server.hpp>
#include <redgrid/topics/pattern_topic.hpp>
#include <redgrid/topics/sharded_topic.hpp>
#include <redgrid/topics/topic.hpp>

#include "objects/fixture.hpp"
#include "support/collector.hpp"

namespace redgrid::test {
namespace {

struct TopicKinds : Fixture {
  [[nodiscard]] auto note() const {
    return [add = heard.adder()](const std::string& channel, int message) {
      add(channel + '=' + std::to_string(message));
    };
  }

  Collector<std::string> heard;
  RShardedTopic<int> sharded{client, "news"};
  bool can_shard = testing::RedisServer::major_version() >= 7;
};

TEST_F(TopicKinds, APatternHearsTheTopicsThatMatch) {
  const Subscription subscription = RPatternTopic<int>(client, "{t}n[ae]*").subscribe(note());
  int number = 0;
  for (const char* name : {"{t}news", "{t}nope", "{t}na", "{t}anew", "{t}ne*"}) {
    RTopic<int>(client, name).publish(++number);
  }
  EXPECT_EQ(heard.first(3), (Strings{"{t}news=1", "{t}na=3", "{t}ne*=5"}));
}

TEST_F(TopicKinds, APatternAndATopicOfTheSameNameEachHearOnce) {
  const RTopic<int> topic(client, "n*");
  Subscription plain = topic.subscribe(note());
  const Subscription pattern = RPatternTopic<int>(client, "n*").async().subscribe(note()).get();
  topic.publish(1);
  EXPECT_EQ(heard.first(2), (Strings{"n*=1", "n*=1"}));
  plain.unsubscribe();
  topic.publish(2);
  EXPECT_EQ(heard.first(3), (Strings{"n*=1", "n*=1", "n*=2"}));
}

TEST_F(TopicKinds, TheKeyPrefixIsNoPartOfThePattern) {
  const auto client_under = [this](const char* prefix) {
    Config own = config;
    own.key_prefix += std::string("{t}") + prefix;
    return Client(own);
  };
  const Client odd = client_under("[a]*?\\:");
  const Subscription subscription = RPatternTopic<int>(odd, "*").subscribe(note());
  RTopic<int>(client_under("abc:"), "foreign").publish(1);
  RTopic<int>(odd, "own").publish(2);
  EXPECT_EQ(heard.first(1), Strings{"own=2"});
}

TEST_F(TopicKinds, AShardedTopicCountsAndPublishesInEveryView) {
  if (!can_shard) GTEST_SKIP() << "it needs Redis 7";
  EXPECT_EQ(sharded.publish(0), 0);
  const Subscription subscription = sharded.subscribe(note());
  in_each_deferred_view(sharded, [&](auto view, auto outcome) {
    EXPECT_EQ(outcome(view.count_subscribers()), 1);
    EXPECT_EQ(outcome(view.publish(7)), 1);
  });
  EXPECT_EQ(heard.first(3), Strings(3, "news=7"));
}

TEST_F(TopicKinds, AShardedTopicSharesNothingWithTheOtherKinds) {
  if (!can_shard) GTEST_SKIP() << "it needs Redis 7";
  const RTopic<int> topic(client, "news");
  Stream plain = topic.stream();
  Stream matched = RPatternTopic<int>(client, "n*").stream();
  Stream own = sharded.stream();
  sharded.publish(1);
  topic.publish(2);
  sharded.publish(3);
  EXPECT_EQ(plain.next().get(), 2);
  const auto [channel, value] = matched.next().get();
  EXPECT_EQ(channel + std::to_string(value), "news2");
  EXPECT_EQ(own.next().get(), 1);
  EXPECT_EQ(own.next().get(), 3);
  own = {};
  EXPECT_TRUE(eventually([&] { return sharded.count_subscribers() == 0; }));
}

TEST_F(TopicKinds, AShardedTopicNamesTheVersionThatItNeeds) {
  if (can_shard) GTEST_SKIP() << "it needs Redis 6.2";
  Batch batch(client, BatchMode::atomic);
  auto batched = sharded.in(batch).publish(1);
  static_cast<void>(batch.execute_async().result());
  for (const std::string& message :
       {message_of([&] { return sharded.publish(1); }), message_of([&] { return batched.get(); }),
        message_of([&] { return sharded.count_subscribers(); }),
        message_of([&] { return sharded.subscribe(note()); })}) {
    EXPECT_TRUE(mentions(message, "RShardedTopic"));
    EXPECT_TRUE(mentions(message, "need Redis 7"));
  }
}

}  // namespace
}  // namespace redgrid::test
