#include <array>
#include <chrono>
#include <ctime>
#include <random>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include <redgrid/error.hpp>
#include <redgrid/services/cron_schedule.hpp>

namespace redgrid {
namespace {

using namespace std::chrono_literals;
using std::chrono::sys_seconds;

constexpr const char* format = "%Y-%m-%d %H:%M:%S";

sys_seconds utc(const char* text) {
  std::tm fields{};
  strptime(text, format, &fields);
  return sys_seconds(std::chrono::seconds(timegm(&fields)));
}

/// The next runs in UTC, without seconds that are zero.
std::string runs(const CronSchedule& cron, const char* after, int count) {
  std::string all;
  for (auto time = cron.next_after(utc(after)); count-- > 0; time = cron.next_after(*time)) {
    if (!all.empty()) all += ", ";
    if (!time) return all + "end";
    const std::time_t seconds = time->time_since_epoch().count();
    std::tm fields{};
    std::array<char, 32> text{};
    const std::size_t size =
        strftime(text.data(), text.size(), format, gmtime_r(&seconds, &fields));
    all.append(text.data(), fields.tm_sec == 0 ? size - 3 : size);
  }
  return all;
}

/// From Friday, 1 January 2027.
std::string runs(std::string_view expression, int count = 2) {
  return runs(CronSchedule(expression), "2027-01-01 00:00:00", count);
}

std::string refusal(std::string_view expression, std::string_view zone = "UTC") {
  try {
    static_cast<void>(CronSchedule(expression, zone));
  } catch (const Error& error) {
    EXPECT_EQ(error.errc(), Errc::invalid_argument);
    return error.what();
  }
  return "accepted";
}

TEST(Cron, FiveFields) {
  EXPECT_EQ(runs("* * * * *"), "2027-01-01 00:01, 2027-01-01 00:02");
  EXPECT_EQ(runs(" */25\t3  * * * ", 4),
            "2027-01-01 03:00, 2027-01-01 03:25, 2027-01-01 03:50, 2027-01-02 03:00");
  EXPECT_EQ(runs("0 9 * * 1-5"), "2027-01-01 09:00, 2027-01-04 09:00");
  EXPECT_EQ(runs("0 0 * * 0"), "2027-01-03 00:00, 2027-01-10 00:00");
  EXPECT_EQ(runs("0 0 * * 7"), runs("@weekly"));
  EXPECT_EQ(runs("0 0 1 mar,Oct *"), "2027-03-01 00:00, 2027-10-01 00:00");
  EXPECT_EQ(runs("0 0 29 2 *"), "2028-02-29 00:00, 2032-02-29 00:00");
}

TEST(Cron, TwoDayFieldsAreAlternativesUnlessOneBeginsWithAStar) {
  EXPECT_EQ(runs("0 0 5 * MON", 3), "2027-01-04 00:00, 2027-01-05 00:00, 2027-01-11 00:00");
  EXPECT_EQ(runs("0 0 */2 * MON"), "2027-01-11 00:00, 2027-01-25 00:00");
}

TEST(Cron, RangesWrap) {
  EXPECT_EQ(runs("0 22-2/2 * * *", 3), "2027-01-01 02:00, 2027-01-01 22:00, 2027-01-02 00:00");
  EXPECT_EQ(runs("0 0 * * SAT-MON", 4),
            "2027-01-02 00:00, 2027-01-03 00:00, 2027-01-04 00:00, 2027-01-09 00:00");
  EXPECT_EQ(runs("0 0 0 ? * 7-2", 4), runs("0 0 * * 6-1", 4));
  EXPECT_EQ(runs("0 0 1 DEC-FEB *"), "2027-02-01 00:00, 2027-12-01 00:00");
}

TEST(Cron, QuartzFields) {
  EXPECT_EQ(runs("10/45 * * * * ?", 3),
            "2027-01-01 00:00:10, 2027-01-01 00:00:55, 2027-01-01 00:01:10");
  EXPECT_EQ(runs("0 0 0 ? * 1"), "2027-01-03 00:00, 2027-01-10 00:00");
  EXPECT_EQ(runs("0 0 0 * * SUN"), runs("0 0 0 ? * 1"));
  EXPECT_EQ(runs("0 0 0 1 1 ? 2030-2034/4", 3), "2030-01-01 00:00, 2034-01-01 00:00, end");
  EXPECT_EQ(runs("0 0 0 1 1 ? 2020"), "end");
}

TEST(Cron, LastNearestAndNthDays) {
  EXPECT_EQ(runs("0 0 0 L * ?"), "2027-01-31 00:00, 2027-02-28 00:00");
  EXPECT_EQ(runs("0 0 0 L-2 * ?"), "2027-01-29 00:00, 2027-02-26 00:00");
  EXPECT_EQ(runs("0 0 0 LW * ?", 3), "2027-01-29 00:00, 2027-02-26 00:00, 2027-03-31 00:00");
  EXPECT_EQ(runs("0 0 0 L-1W * ?", 1), "2027-01-29 00:00");
  EXPECT_EQ(runs("0 0 0 3W * ?"), "2027-01-04 00:00, 2027-02-03 00:00");
  EXPECT_EQ(runs("0 0 0 1W 5 ?", 1), "2027-05-03 00:00");
  EXPECT_EQ(runs("0 0 0 31W * ?", 3), "2027-01-29 00:00, 2027-03-31 00:00, 2027-05-31 00:00");
  EXPECT_EQ(runs("0 0 0 ? * 6L"), "2027-01-29 00:00, 2027-02-26 00:00");
  EXPECT_EQ(runs("0 0 * * 5L"), runs("0 0 0 ? * FRIL"));
  EXPECT_EQ(runs("0 0 0 ? * L"), "2027-01-02 00:00, 2027-01-09 00:00");
  EXPECT_EQ(runs("0 0 0 ? * 6#3"), "2027-01-15 00:00, 2027-02-19 00:00");
  EXPECT_EQ(runs("0 0 0 ? 2 MON#5", 1), "2044-02-29 00:00");
}

TEST(Cron, AMistakeIsNamed) {
  const std::initializer_list<std::array<std::string, 2>> mistakes{
      {"", "5, 6 or 7 fields, not 0"},
      {"* * * * * ? * *", "not 8"},
      {"60 * * * *", R"(the minute must be 0 to 59, not "60")"},
      {"* 99999999999 * * *", "the hour must be"},
      {"* * 0 * *", "the day of the month must be 1 to 31"},
      {"* * * JUNE *", "the month must be 1 to 12 or JAN to DEC"},
      {"* * * ? * 0", "the day of the week must be 1 to 7"},
      {"? * * * *", "the minute"},
      {"1,,2 * * * *", "the minute"},
      {"1- * * * *", "the minute"},
      {"1--0 * * * *", "the minute"},
      {"*/0 * * * *", "the minute's step must be 1 to 60"},
      {"*/90 * * * *", "the minute's step"},
      {"* * L-31 * *", "after L-"},
      {"* * W * *", "the day of the month"},
      {"* * * * 1#6", "after #"},
      {"0 0 0 1 * MON", "must be ?"},
      {"0 0 0 * * 1-5", "Sunday is 1"},
      {"0 0 0 * * ? 2200", "1970 to 2199"},
      {"0 0 0 * * ? 2030-2028", "backwards"},
      {"0 0 30 2 *", "no date matches"},
      {"0 0 0 29 2 ? 2027", "no date matches"},
      {std::string(1001, '1'), "longer than 1000"},
  };
  for (const auto& [expression, cause] : mistakes) {
    EXPECT_NE(refusal(expression).find(cause), std::string::npos) << refusal(expression);
  }
}

TEST(Cron, AZoneIsANameAndNeverAPath) {
  using namespace std::string_view_literals;
  for (const std::string_view zone :
       {""sv, "Mars/Olympus"sv, "Europe"sv, "/usr/share/zoneinfo/UTC"sv, "Europe/../UTC"sv,
        "file:UTC"sv, "localtime"sv, "Europe/Berlin\0"sv}) {
    EXPECT_TRUE(refusal("@daily", zone).starts_with("unknown time zone")) << zone;
  }
  EXPECT_EQ(CronSchedule("@daily", "Etc/GMT+5").zone(), "Etc/GMT+5");
}

TEST(Cron, E4_ADailyRunHappensOnceOnTheDaysOfAClockChange) {
  const CronSchedule berlin("30 2 * * *", "Europe/Berlin");
  EXPECT_EQ(runs(berlin, "2027-03-27 00:00:00", 3),
            "2027-03-27 01:30, 2027-03-28 01:00, 2027-03-29 00:30");
  EXPECT_EQ(runs(berlin, "2027-03-28 00:59:59", 1), "2027-03-28 01:00");
  EXPECT_EQ(runs(berlin, "2027-10-30 00:00:00", 3),
            "2027-10-30 00:30, 2027-10-31 00:30, 2027-11-01 01:30");
  EXPECT_EQ(runs(berlin, "2027-10-31 01:10:00", 1), "2027-11-01 01:30");
  EXPECT_EQ(runs(berlin, "2100-07-01 00:00:00", 1), "2100-07-01 00:30");
}

TEST(Cron, E4_EveryDayOfAYearHasOneRunAndTheNextIsAlwaysAhead) {
  std::mt19937 random(4);
  for (const char* zone : {"Europe/Berlin", "Australia/Lord_Howe", "Pacific/Auckland",
                           "Asia/Beirut", "Asia/Kolkata", "America/Santiago"}) {
    for (const char* expression : {"0 0 * * *", "45 1 * * *", "15 2 * * *", "30 23 * * *"}) {
      const CronSchedule cron(expression, zone);
      const sys_seconds first = *cron.next_after(utc("2027-01-01 00:00:00"));
      sys_seconds time = first;
      for (int day = 0; day < 365; ++day) {
        const sys_seconds next = *cron.next_after(time);
        ASSERT_GE(next - time, 23h) << zone << ' ' << expression;
        ASSERT_LE(next - time, 25h) << zone << ' ' << expression;
        ASSERT_EQ(cron.next_after(time + std::chrono::seconds(random() % 7200)), next);
        ASSERT_EQ(cron.next_after(next - 1ns), next);
        time = next;
      }
      EXPECT_EQ(time - first, 365 * 24h) << zone << ' ' << expression;
    }
  }
}

TEST(Cron, AnExpressionForEveryHourKeepsItsPaceAcrossAClockChange) {
  const CronSchedule cron("20,50 * * * *", "Europe/Berlin");
  EXPECT_EQ(runs(cron, "2027-03-28 00:30:00", 3),
            "2027-03-28 00:50, 2027-03-28 01:20, 2027-03-28 01:50");
  EXPECT_EQ(runs(cron, "2027-10-31 00:00:00", 5),
            "2027-10-31 00:20, 2027-10-31 00:50, 2027-10-31 01:20, 2027-10-31 01:50, "
            "2027-10-31 02:20");
}

}  // namespace
}  // namespace redgrid
