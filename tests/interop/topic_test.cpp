#include <future>

#include <redgrid/testing/redis_server.hpp>
#include <redgrid/topics/pattern_topic.hpp>
#include <redgrid/topics/sharded_topic.hpp>
#include <redgrid/topics/topic.hpp>

#include "interop/interop_test.hpp"

namespace redgrid::test {
namespace {

class JavaTopic : public InteropTest {
 protected:
  RTopic<int> ours{client, "events"};
  java::Object theirs = redisson.get("getTopic", "events");
};

TEST_F(JavaTopic, JavaHearsCppInOrder) {
  const java::Listener messages = redisson.listen(theirs);
  for (int i = 0; i < 50; ++i) ours.publish(i);
  for (int i = 0; i < 50; ++i) ASSERT_EQ(messages.next(soon), java::list(key("events"), i));
}

TEST_F(JavaTopic, CppHearsJavaInOrder) {
  std::promise<void> all_heard;
  int expected = 0;
  const Subscription subscription = ours.subscribe([&](const std::string& channel, int message) {
    EXPECT_EQ(channel, "events");
    EXPECT_EQ(message, expected);
    if (++expected == 50) all_heard.set_value();
  });
  for (int i = 0; i < 50; ++i) theirs.call("publish", i);
  EXPECT_EQ(all_heard.get_future().wait_for(soon), std::future_status::ready);
}

TEST_F(JavaTopic, CppReportsAMessageOfAnotherTypeAndGoesOn) {
  std::promise<int> heard;
  const Subscription subscription = ours.subscribe([&](int n) { heard.set_value(n); });
  theirs.call("publish", "text");
  theirs.call("publish", 7);
  auto message = heard.get_future();
  ASSERT_EQ(message.wait_for(soon), std::future_status::ready);
  EXPECT_EQ(message.get(), 7);
  EXPECT_TRUE(log.gets("events"));
}

TEST_F(JavaTopic, AShardedTopicWorksBothWays) {
  if (testing::RedisServer::major_version() < 7) GTEST_SKIP() << "it needs Redis 7";
  const RShardedTopic<int> sharded(client, "events");
  const java::Object in_java = redisson.get("getShardedTopic", "events");
  const java::Listener messages = redisson.listen(in_java);
  EXPECT_EQ(sharded.publish(1), 1);
  EXPECT_EQ(messages.next(soon), java::list(key("events"), 1));

  Stream<int> stream = sharded.stream();
  EXPECT_EQ(in_java.call("countSubscribers"), 2);
  in_java.call("publish", 2);
  Future<int> heard = stream.next();
  EXPECT_EQ(woken(heard), 2);
}

TEST_F(JavaTopic, ACppPatternHearsJava) {
  auto stream = RPatternTopic<int>(client, "ev*").stream();
  theirs.call("publish", 3);
  auto heard = stream.next();
  const auto [channel, value] = woken(heard);
  EXPECT_EQ(channel, "events");
  EXPECT_EQ(value, 3);
}

TEST_F(JavaTopic, AJavaPatternHearsCpp) {
  const java::Listener messages = redisson.listener("PatternMessageListener");
  // Java's name mapper leaves patterns alone.
  redisson.get("getPatternTopic", key("ev*")).call("addListener", java::type("Object"), messages);
  ours.publish(4);
  EXPECT_EQ(messages.next(soon), java::list(key("ev*"), key("events"), 4));
}

}  // namespace
}  // namespace redgrid::test
