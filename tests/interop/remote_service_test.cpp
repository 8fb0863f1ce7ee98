#include <memory>
#include <vector>

#include "codec/example_types.hpp"
#include "interop/interop_test.hpp"
#include "remote/desk.hpp"
#include "support/failures.hpp"

namespace redgrid::test {

struct Counter : Desk {
  std::string greet(const std::string& name) { return "hi " + name; }
  Bytes same(Bytes bytes) { return bytes; }
  Point sum(const std::vector<Point>& points) {
    Point total;
    for (const Point& point : points) total = {total.x + point.x, total.y + point.y};
    return total;
  }
};

struct OlderCounter {
  void note(const std::string& /*text*/) {}
};

}  // namespace redgrid::test

REDGRID_REMOTE_INTERFACE(redgrid::test::Counter, "com.example.Counter", greet, add, half, same, sum,
                         fail, hold);
REDGRID_REMOTE_INTERFACE(redgrid::test::OlderCounter, "com.example.Counter", note);

namespace redgrid::test {
namespace {

class JavaRemote : public InteropTest {
 protected:
  [[nodiscard]] bool java_holds(int count) const {
    return eventually([&] { return theirs.call<int>("holding") == count; }, soon);
  }
  [[nodiscard]] std::string thrown_by(std::string_view method, std::string_view why) const {
    try {
      theirs.call(method, why);
    } catch (const java::Exception& error) {
      return error.what();
    }
    return {};
  }

  RRemoteService ours{client, "office", Codec::jackson};
  RemoteProxy<Counter> proxy = ours.get<Counter>(patient);
  std::shared_ptr<Counter> counter = std::make_shared<Counter>();
  java::Object theirs = redisson.statics("redgrid.peer.Remotes").get("of", redisson);
};

TEST_F(JavaRemote, CppCallsJava) {
  theirs.call("serve");
  EXPECT_EQ(proxy.greet("Änn"), "hi Änn");
  EXPECT_EQ(proxy.add(1, 2), 3);
  EXPECT_EQ(proxy.half(3.0F), 1.5);
  EXPECT_EQ(proxy.half(std::nullopt), std::nullopt);
  EXPECT_EQ(proxy.same({std::byte{0xf9}}), Bytes{std::byte{0xf9}});
  EXPECT_EQ(proxy.sum({{1, 2}, {3, 4}}), (Point{4, 6}));
  EXPECT_EQ(ours.get<Counter>({.ack_timeout = std::nullopt}).greet("unacked"), "hi unacked");
}

TEST_F(JavaRemote, CppGetsJavasException) {
  theirs.call("serve");
  EXPECT_FAILS(Errc::remote_error, proxy.fail("no tea"));
  EXPECT_TRUE(mentions(message_of([&] { proxy.fail("no tea"); }), "IllegalStateException: no tea"));
}

// This needs the ack, which Java sends to a list of its own when it has a key prefix.
TEST_F(JavaRemote, CppFiresAndForgets) {
  theirs.call("serve");
  proxy.fire_and_forget().hold();
  EXPECT_TRUE(java_holds(1));
}

TEST_F(JavaRemote, CppInterruptsJavasMethod) {
  theirs.call("serve");
  Future<bool> held = proxy.async().hold();
  ASSERT_TRUE(java_holds(1));
  held.cancel();
  EXPECT_FAILS(Errc::cancelled, held.get());
  EXPECT_TRUE(java_holds(0));
}

TEST_F(JavaRemote, JavaCallsCpp) {
  const Subscription serving = ours.register_service<Counter>(counter);
  EXPECT_EQ(theirs.call("callAll"), Json::array({"hi Änn", 3, 1.5, nullptr, -7, 4}));
}

TEST_F(JavaRemote, JavaGetsCppsException) {
  const Subscription serving = ours.register_service<Counter>(counter);
  EXPECT_TRUE(mentions(thrown_by("callFail", "no tea"), "RuntimeException: no tea"));
  theirs.call("callFailAndForget", "unheard");
  EXPECT_TRUE(log.gets("unheard"));
}

TEST_F(JavaRemote, JavaIsToldOfAnUnknownMethod) {
  const Subscription serving =
      ours.register_service<OlderCounter>(std::make_shared<OlderCounter>());
  EXPECT_TRUE(mentions(thrown_by("callFail", "first"), "there is no method"));
  EXPECT_TRUE(mentions(thrown_by("callFail", "second"), "there is no method"));
}

TEST_F(JavaRemote, JavaStopsCppsMethod) {
  const Subscription serving = ours.register_service<Counter>(counter);
  theirs.call("beginHold");
  ASSERT_TRUE(eventually([&] { return counter->holding == 1; }, soon));
  EXPECT_TRUE(theirs.call<bool>("cancelHold"));
  EXPECT_TRUE(eventually([&] { return counter->holding == 0; }, soon));
}

TEST_F(JavaRemote, E5_ARequestThatJavaGaveUpOnDoesNotRun) {
  EXPECT_TRUE(mentions(thrown_by("callFailInHaste", "too late"), "AckTimeout"));
  ASSERT_EQ(ours.get_pending_invocations<Counter>(), 1);
  const Subscription serving = ours.register_service<Counter>(counter);
  EXPECT_TRUE(log.gets("past its ack timeout"));
  EXPECT_EQ(proxy.greet("you"), "hi you");
}

}  // namespace
}  // namespace redgrid::test
