#include <cstdint>

#include <redgrid/client.hpp>

#include "objects/fixture.hpp"

namespace redgrid::test {
namespace {

struct RawCommands : Fixture {
  const std::string k = key("k");
};

TEST_F(RawCommands, TakeTextAndNumbers) {
  const std::string bytes("\0 \r\n", 4);
  client.command("rpush", k, "literal", std::string_view("view"), bytes, -7, UINT64_MAX, 0.1);
  EXPECT_EQ(texts(client.command({"LRANGE", k, "0", "-1"})),
            (Strings{"literal", "view", bytes, "-7", "18446744073709551615", "0.1"}));
  EXPECT_EQ(client.async().command("PING").get().text(), "PONG");
}

TEST_F(RawCommands, GiveEachKindOfReply) {
  EXPECT_TRUE(client.command("GET", k).is_nil());
  EXPECT_EQ(client.command("DECRBY", k, INT64_MAX).integer(), -INT64_MAX);

  const Script mixed("return {1, 'a', false, {{}}, redis.error_reply('OOPS inside')}");
  const Reply reply = client.eval(mixed);
  EXPECT_TRUE(reply.is_list() && reply[0].is_integer() && reply[1].is_text() && reply[2].is_nil());
  EXPECT_TRUE(reply[3][0].elements().empty());
  EXPECT_TRUE(reply[4].is_error());
  EXPECT_EQ(reply[4].error(), "OOPS inside");

  EXPECT_FAILS(Errc::protocol_error, reply.text());
  EXPECT_FAILS(Errc::protocol_error, reply[1].integer());
  EXPECT_FAILS(Errc::protocol_error, reply[5]);
}

TEST_F(RawCommands, TurnAnErrorReplyIntoAnError) {
  occupy("k");
  EXPECT_FAILS(Errc::wrong_type, client.command("GET", k));
  EXPECT_FAILS(Errc::server_error, client.command("NO-SUCH-COMMAND"));
  EXPECT_FAILS(Errc::server_error, client.command(""));
  EXPECT_TRUE(mentions(message_of([&] { return client.command("GET"); }), "wrong number"));
}

TEST_F(RawCommands, RefuseWhatWouldChangeTheSharedConnection) {
  for (const Strings& words :
       {Strings{}, Strings{"multi"}, Strings{"SELECT", "1"}, Strings{"Subscribe", k},
        Strings{"client", "reply", "off"}, Strings{"HELLO", "3"}, Strings{"QUIT"}}) {
    EXPECT_FAILS(Errc::invalid_argument, client.command(words)) << ::testing::PrintToString(words);
  }
}

TEST_F(RawCommands, HaveAsManyArgumentsAsTheServerAllows) {
  Strings words(1'100'002);
  words[0] = "RPUSH";
  words[1] = k;
  const bool before_redis_7 = client.eval(Script("return redis.REDIS_VERSION"), {k}).is_nil();
  if (before_redis_7) {
    EXPECT_FAILS(Errc::invalid_argument, client.command(words));
  } else {
    EXPECT_EQ(client.with_timeout(patience).command(words).integer(), 1'100'000);
  }
}

TEST_F(RawCommands, ABlockingOneHoldsUpNoOther) {
  auto popped = client.with_timeout(patience).async().command("BLPOP", k, 0);
  EXPECT_TRUE(keeps_waiting(popped));
  client.command("RPUSH", k, "a");
  EXPECT_EQ(texts(popped.get()), (Strings{k, "a"}));
}

TEST_F(RawCommands, ABlockingOneEndsWithItsTimeout) {
  const auto code = errc_of([&] { return client.with_timeout(30ms).command("BLPOP", k, 0); });
  // Which of the two depends on whether it had been sent by then.
  EXPECT_TRUE(code == Errc::outcome_unknown || code == Errc::timeout);
  client.command("RPUSH", key("other"), "a");
  EXPECT_EQ(client.command("BLPOP", key("other"), 0)[1].text(), "a");
}

TEST_F(RawCommands, AScriptGetsKeysAndArgumentsAsData) {
  const Script swap("return redis.call('getset', KEYS[1], ARGV[1] .. #ARGV)");
  const Script read("return redis.call('get', KEYS[1])", Script::Effect::read_only);
  EXPECT_TRUE(client.eval(swap, {k}, {"') --", ""}).is_nil());
  EXPECT_EQ(client.eval(swap, {k}, {"b"}).text(), "') --2");
  EXPECT_EQ(client.async().eval(read, {k}).get().text(), "b1");
}

TEST_F(RawCommands, AScriptNeedNotOutliveItsCall) {
  std::vector<Future<Reply>> answers(50);
  for (int i = 0; auto& answer : answers) {
    answer = client.async().eval(Script("return " + std::to_string(i++ % 10)));
  }
  for (int i = 0; auto& answer : answers) EXPECT_EQ(answer.get().integer(), i++ % 10);
}

TEST_F(RawCommands, ABrokenScriptFailsEachTime) {
  const Script broken("this is not Lua");
  for (int i = 0; i < 3; ++i) {
    EXPECT_TRUE(mentions(message_of([&] { return client.eval(broken); }), "compiling"));
    EXPECT_FAILS(Errc::server_error, client.async().eval(broken).get());
  }
}

TEST_F(RawCommands, AScriptsOwnErrorIsNotTakenForAReasonToRetry) {
  const Script busy("redis.call('incr', KEYS[1]) return redis.error_reply('BUSY with my own')");
  EXPECT_FAILS(Errc::server_error, client.eval(busy, {k}));
  EXPECT_EQ(client.command("GET", k).text(), "1");
}

}  // namespace
}  // namespace redgrid::test
