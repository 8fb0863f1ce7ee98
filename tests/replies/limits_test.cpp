#include <cstdint>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include <redgrid/error.hpp>

#include "connection/reply_parser.hpp"

namespace redgrid::detail {
namespace {

constexpr std::uint64_t limit = std::uint64_t{4} << 30U;

class ReplyLimits : public ::testing::Test {
 protected:
  /// "whole", "unfinished", or why the parser refuses.
  std::string feed(std::string_view bytes) {
    try {
      return parser_.next(bytes) != nullptr ? "whole" : "unfinished";
    } catch (const Error& error) {
      EXPECT_EQ(error.errc(), Errc::protocol_error);
      parser_.reset();
      return error.what();
    }
  }

  void expect_refused(const std::string& bytes, std::string_view cause) {
    const std::string outcome = feed(bytes);
    EXPECT_NE(outcome.find(cause), std::string::npos) << outcome;
  }

  static std::string header(char type, std::uint64_t length) {
    return type + std::to_string(length) + "\r\n";
  }

  static std::string nested(int depth) {
    std::string bytes;
    while (depth-- > 0) bytes += header('*', 1);
    return bytes + ":1\r\n";
  }

 private:
  ReplyParser parser_;
};

TEST_F(ReplyLimits, AStringIsRefusedByItsAnnouncedLength) {
  expect_refused(header('$', limit + 1), "4 GiB");
  EXPECT_EQ(feed(header('$', limit)), "unfinished");
}

TEST_F(ReplyLimits, AListIsRefusedByItsAnnouncedLength) {
  expect_refused(header('*', limit / sizeof(Reply) + 1), "4 GiB");
  EXPECT_EQ(feed(header('*', limit / sizeof(Reply))), "unfinished");
}

TEST_F(ReplyLimits, ThePartsOfAReplyCountTogether) {
  const std::string half = header('*', limit / sizeof(Reply) / 2 + 1);
  expect_refused(half + half, "4 GiB");
  expect_refused(half + header('$', limit / 2), "4 GiB");
  expect_refused(header('*', limit / sizeof(Reply)) + '+' + std::string(100, 'x') + "\r\n",
                 "4 GiB");
}

TEST_F(ReplyLimits, EachReplyCountsAlone) {
  EXPECT_EQ(feed("$3\r\ntea\r\n"), "whole");
  EXPECT_EQ(feed(header('$', limit)), "unfinished");
}

TEST_F(ReplyLimits, ALineMustEndButAStringMayBeLong) {
  const std::string text(2U << 20U, '9');
  expect_refused('-' + text, "1 MiB");
  EXPECT_EQ(feed('-' + text.substr(0, 1'000'000) + "\r\n"), "whole");
  EXPECT_EQ(feed(header('$', text.size()) + text + "\r\n"), "whole");
}

TEST_F(ReplyLimits, NestingIsBounded) {
  expect_refused(nested(65), "nested");
  EXPECT_EQ(feed(nested(8)), "whole");
}

}  // namespace
}  // namespace redgrid::detail
