// This file does not include <redgrid/json.hpp>: a `Coder` must work without it.

#include <exception>
#include <stdexcept>

#include "account.hpp"
#include "support.hpp"

namespace redgrid::test {
namespace {

struct Celsius {
  int degrees;
};

}  // namespace
}  // namespace redgrid::test

template <>
struct redgrid::CodecTraits<redgrid::test::Celsius> {
  static std::string encode(const test::Celsius& value, Codec codec) {
    return test::encode(codec, value.degrees);
  }
  static test::Celsius decode(std::string_view bytes, Codec codec) {
    return {Coder<int>(codec).decode(std::string(bytes))};
  }
};

namespace redgrid::test {
namespace {

using testing::HasSubstr;
using testing::Not;

struct Prefixing {
  std::string prefix;

  [[nodiscard]] std::string encode(const std::string& value) const { return prefix + value; }
  [[nodiscard]] std::string decode(std::string_view bytes) const {
    return std::string(bytes.substr(prefix.size()));
  }
};

template <class Exception>
struct Throwing {
  Exception exception;

  [[nodiscard]] std::string encode(int /*value*/) const { throw Exception(exception); }
  [[nodiscard]] int decode(std::string_view /*bytes*/) const { throw Exception(exception); }
};

static_assert(sizeof(Coder<std::string>) <= 3 * sizeof(void*));
static_assert(!std::is_constructible_v<Coder<int>, Prefixing>);

TEST(Coder, ViewsPlainStringsAndBytesInPlace) {
  std::string scratch;
  const std::string text = "not UTF-8: \xff";
  EXPECT_EQ(Coder<std::string>(Codec::plain).encode(text, scratch).data(), text.data());
  const Bytes bytes(3);
  const std::string_view view = Coder<Bytes>(Codec::plain).encode(bytes, scratch);
  EXPECT_EQ(static_cast<const void*>(view.data()), bytes.data());
  EXPECT_EQ(view.size(), 3);
}

TEST(Coder, MovesPlainStringsOut) {
  std::string bytes(100, 'x');
  const void* storage = bytes.data();
  EXPECT_EQ(Coder<std::string>(Codec::plain).decode(std::move(bytes)).data(), storage);
}

TEST(Coder, PrefersTheUsersCodecAndKeepsItAlive) {
  Coder<std::string> copy = Codec::plain;
  {
    const Coder<std::string> original = Prefixing{"v1:"};
    copy = original;
  }
  EXPECT_EQ(encode(copy, std::string("a")), "v1:a");
  EXPECT_EQ(decode(copy, "v1:a"), "a");
}

TEST(Coder, TakesAnyTypeWithAUsersCodec) {
  struct IdCodec {
    static std::string encode(const Account& account) { return std::to_string(account.id); }
    static Account decode(std::string_view bytes) { return {std::stoi(std::string(bytes))}; }
  };
  EXPECT_EQ(encode(IdCodec{}, Account{7}), "7");
  EXPECT_EQ(decode<Account>(IdCodec{}, "7").id, 7);
}

TEST(Coder, UsesCodecTraits) {
  EXPECT_EQ(encode(Codec::plain, Celsius{21}), "21");
  EXPECT_EQ(decode<Celsius>(Codec::plain, "21").degrees, 21);
  EXPECT_EQ(decode_error<Celsius>(Codec::plain, unhex("0202")),
            decode_error<int>(Codec::plain, unhex("0202")));
}

TEST(Coder, NamesAForeignExceptionWithoutItsText) {
  const Coder<int> coder = Throwing<std::range_error>{std::range_error("near hunter2")};
  for (const auto& message : {encode_error(coder, 1), decode_error(coder, "hunter2")}) {
    EXPECT_THAT(message, HasSubstr("std::range_error"));
    EXPECT_THAT(message, Not(HasSubstr("hunter2")));
  }
  try {
    decode(coder, "");
    FAIL();
  } catch (const Error& error) {
    EXPECT_THROW(std::rethrow_if_nested(error), std::range_error);
  }
  EXPECT_THAT(encode_error(Throwing<int>{42}, 1), HasSubstr("unknown exception"));
}

TEST(Coder, KeepsTheTextOfAnError) {
  const Coder<int> coder = Throwing<Error>{{Errc::invalid_argument, "bad checksum"}};
  EXPECT_EQ(encode_error(coder, 1), "bad checksum");
  EXPECT_EQ(decode_error(coder, "x"), "bad checksum");
}

}  // namespace
}  // namespace redgrid::test
