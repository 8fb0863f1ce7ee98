// The checker on histories written by hand: above all, what a lost write may and may not excuse.
#include <chrono>
#include <string>
#include <utility>

#include <gtest/gtest.h>

#include <redgrid/error.hpp>

#include "chaos/checks/checks.hpp"

namespace redgrid::chaos {
namespace {

Event event(Kind kind, const std::string& id, int begin_ms, int end_ms, int value = 1,
            int limit = 1) {
  using std::chrono::milliseconds;
  return {kind, "x", id, milliseconds(begin_ms), milliseconds(end_ms), value, limit};
}

Event lost(const std::string& command, const std::string& key, const std::string& rest = "",
           int value = 0) {
  Event write = event(Kind::lost_write, command, 0, 100, value);
  write.object = key;
  write.note = command + ' ' + key + ' ' + rest;
  return write;
}

/// "pass", "violation", or "Redis" if a failover is to blame for all that is wrong.
std::string judge(Verdict (*check)(const History&), History::Events events,
                  const History::Events& more = {}) {
  events.insert(events.end(), more.begin(), more.end());
  const Verdict verdict = check(History(std::move(events)));
  if (!verdict.violations.empty()) return "violation";
  return verdict.lost_by_redis.empty() ? "pass" : "Redis";
}

TEST(Checker, NoFailoverExcusesASecondHolder) {
  const History::Events first{event(Kind::hold, "a", 0, 1), event(Kind::hold, "a", 0, 10)};
  EXPECT_EQ(judge(check_exclusion, first, {event(Kind::hold, "b", 11, 20)}), "pass");
  EXPECT_EQ(judge(check_exclusion, first, {event(Kind::hold, "b", 9, 20), lost("hset", "x")}),
            "violation");
}

TEST(Checker, TokensAreOrderedOnlyIfTheirGrantsAre) {
  const History::Events first{event(Kind::token, "a", 0, 10, 7)};
  EXPECT_EQ(judge(check_tokens, first, {event(Kind::token, "b", 5, 20, 6)}), "pass");
  EXPECT_EQ(judge(check_tokens, first, {event(Kind::token, "b", 5, 20, 7)}), "violation");
  EXPECT_EQ(judge(check_tokens, first, {event(Kind::token, "b", 11, 20, 6)}), "violation");
}

TEST(Checker, ExtraPermitsNeedAsManyLostTakes) {
  const History::Events plain{event(Kind::permit, "a", 0, 10, 3, 3),
                              event(Kind::permit, "b", 5, 10, 2, 3)};
  EXPECT_EQ(judge(check_permits, plain, {lost("incrby", "x", "", -2)}), "Redis");
  EXPECT_EQ(judge(check_permits, plain, {lost("incrby", "x", "", -1)}), "violation");
  EXPECT_EQ(judge(check_permits, plain, {lost("incrby", "x", "", 2)}), "violation");
  EXPECT_EQ(judge(check_permits, plain, {lost("incrby", "y", "", -2)}), "violation");

  const History::Events leased{event(Kind::lease, "a", 0, 10), event(Kind::lease, "b", 5, 10)};
  EXPECT_EQ(judge(check_permits, leased, {lost("incrby", "x", "", -2)}), "violation");
}

TEST(Checker, ExtraGrantsNeedALostGrantOfThatTime) {
  const auto grants = [](int begin, int second_end) {
    return History::Events{event(Kind::grant, "a", begin, begin + 1, 1, 1000),
                           event(Kind::grant, "b", begin + 2, second_end, 1, 1000)};
  };
  const Event grant = lost("zadd", "{x}:permits");
  EXPECT_EQ(judge(check_rates, grants(0, 1001)), "pass");
  EXPECT_EQ(judge(check_rates, grants(0, 999)), "violation");
  EXPECT_EQ(judge(check_rates, grants(0, 999), {grant}), "Redis");
  EXPECT_EQ(judge(check_rates, grants(5000, 5999), {grant}), "violation");
}

TEST(Checker, ASecondDeliveryNeedsALostPopOfThatElement) {
  const History::Events twice{event(Kind::attempt, "<1>", 0, 0),
                              event(Kind::sighting, "<1>", 1, 1, 2)};
  EXPECT_EQ(judge(check_never_twice, twice, {lost("set", "redgrid_receipt:{x}", "<1>")}), "Redis");
  EXPECT_EQ(judge(check_never_twice, twice, {lost("set", "redgrid_receipt:{x}", "<2>")}),
            "violation");
  EXPECT_EQ(judge(check_never_twice, twice, {lost("rpush", "x", "<1>")}), "violation");
}

TEST(Checker, OnlyWhatWasSentAndNotRefusedMayShow) {
  const Event attempt = event(Kind::attempt, "<1>", 0, 0);
  const History::Events seen{event(Kind::sighting, "<1>", 1, 1)};
  EXPECT_EQ(judge(check_never_twice, seen, {attempt}), "pass");
  EXPECT_EQ(judge(check_never_twice, seen), "violation");
  EXPECT_EQ(judge(check_never_twice, seen, {attempt, event(Kind::refusal, "<1>", 0, 0)}),
            "violation");
}

TEST(Checker, AMissingElementNeedsALostWriteOfThatElement) {
  const Event ack = event(Kind::ack, "<1>", 0, 0, 0);
  const Event replicated_ack = event(Kind::ack, "<1>", 0, 0, 1);
  EXPECT_EQ(judge(check_nothing_lost, {ack, lost("rpush", "x", "<1>")}), "Redis");
  EXPECT_EQ(judge(check_nothing_lost, {ack, lost("rpush", "x", "<2>")}), "violation");
  EXPECT_EQ(judge(check_nothing_lost, {replicated_ack, lost("hset", "x", "<1>")}), "violation");
}

TEST(Checker, ATotalMayLackOnlyWhatIsInDoubt) {
  const History::Events short_by_two{event(Kind::total, "", 0, 0, 1, 3)};
  const Event release = lost("incrby", "x", "", 2);
  EXPECT_EQ(judge(check_totals, short_by_two, {event(Kind::doubt, "", 0, 0, 2)}), "pass");
  EXPECT_EQ(judge(check_totals, short_by_two, {event(Kind::doubt, "", 0, 0, 1)}), "violation");
  EXPECT_EQ(judge(check_totals, short_by_two, {release, event(Kind::permit, "", 0, 0)}), "Redis");
  EXPECT_EQ(judge(check_totals, short_by_two, {release}), "violation");
}

TEST(Checker, NoticesAStuckCall) {
  EXPECT_EQ(judge(check_calls_end, {event(Kind::stuck, "a", 0, 0)}), "violation");
}

TEST(Checker, NoticesAStrangeError) {
  const auto error = [](Errc code) {
    return event(Kind::error, "a", 0, 0, static_cast<int>(code));
  };
  EXPECT_EQ(judge(check_errors, {error(Errc::timeout)}), "pass");
  EXPECT_EQ(judge(check_errors, {error(Errc::server_error)}), "violation");
}

TEST(Checker, NoticesAWorkloadThatDidNothing) {
  const History::Events idle{event(Kind::work, "a", 0, 0, 0)};
  EXPECT_EQ(judge(check_progress, idle), "violation");
  EXPECT_EQ(judge(check_progress, idle, {event(Kind::work, "b", 0, 0, 1)}), "pass");
}

TEST(Checker, TellsALeakFromASpike) {
  History::Events leak;
  History::Events spike;
  for (int i = 0; i < 30; ++i) {
    leak.push_back(event(Kind::gauge, "a", i, i, 10 + i, 5));
    spike.push_back(event(Kind::gauge, "a", i, i, i == 29 ? 99 : 10, 5));
  }
  EXPECT_EQ(judge(check_resources, leak), "violation");
  EXPECT_EQ(judge(check_resources, spike), "pass");
}

}  // namespace
}  // namespace redgrid::chaos
