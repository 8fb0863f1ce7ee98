#include <future>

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

}  // namespace
}  // namespace redgrid::test
