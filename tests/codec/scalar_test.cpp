#include <limits>

#include "random.hpp"
#include "support.hpp"

namespace redgrid::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using enum Codec;

template <class T>
class EveryScalar : public testing::Test {};
using Scalars = testing::Types<bool, std::int8_t, std::int32_t, std::uint32_t, std::int64_t, float,
                               double, std::string, Bytes>;
TYPED_TEST_SUITE(EveryScalar, Scalars, );

TYPED_TEST(EveryScalar, SurvivesARoundTrip) {
  Random random;
  for (int i = 0; i < 1000; ++i) {
    const auto value = random.next<TypeParam>();
    for (const Codec codec : all_codecs) {
      const std::string bytes = encode(codec, value);
      ASSERT_TRUE(identical(decode<TypeParam>(codec, bytes), value))
          << testing::PrintToString(bytes);
    }
  }
}

TYPED_TEST(EveryScalar, IsRefusedWhenCutShortOrExtended) {
  Random random;
  for (int i = 0; i < 10; ++i) {
    const auto value = random.next<TypeParam>();
    for (const Codec codec : {typed_json, jackson, kryo}) {
      const std::string bytes = encode(codec, value);
      decode_error<TypeParam>(codec, bytes + 'x');
      // The start of a bare JSON number is a number too.
      if (codec != kryo && bytes.back() >= '0' && bytes.back() <= '9') continue;
      for (std::size_t size = 0; size < bytes.size(); ++size) {
        decode_error<TypeParam>(codec, bytes.substr(0, size));
      }
    }
  }
}

TYPED_TEST(EveryScalar, DecodesDamagedBytesToAStorableValueOrNotAtAll) {
  Random random;
  for (int i = 0; i < 300; ++i) {
    for (const Codec codec : all_codecs) {
      const std::string bytes = random.damage(encode(codec, random.next<TypeParam>()));
      try {
        const auto value = decode<TypeParam>(codec, bytes);
        ASSERT_TRUE(identical(decode<TypeParam>(codec, encode(codec, value)), value));
      } catch (const Error& error) {
        ASSERT_EQ(error.errc(), Errc::decode_failed) << testing::PrintToString(bytes);
      }
    }
  }
}

TEST(Integers, AreIntegerWhenTheTypeFitsElseLong) {
  EXPECT_EQ(encode(kryo, std::uint16_t{1}), unhex("0202"));
  EXPECT_EQ(encode(kryo, std::uint32_t{1}), unhex("0902"));
  EXPECT_EQ(encode(jackson, std::int8_t{1}), "1");
  EXPECT_EQ(encode(jackson, 1ULL), R"(["java.lang.Long",1])");
}

TEST(Integers, AreRangeChecked) {
  for (const Codec codec : all_codecs) {
    EXPECT_EQ(decode<std::int8_t>(codec, encode(codec, std::int64_t{-128})), -128);
    EXPECT_THAT(decode_error<std::int8_t>(codec, encode(codec, 128)), HasSubstr("out of range"));
    decode_error<int>(codec, encode(codec, std::int64_t{1} << 31));
    decode_error<std::uint64_t>(codec, encode(codec, -1));
    decode_error<int>(codec, encode(codec, 1.0));
  }
  for (const Codec codec : {plain, typed_json}) {
    EXPECT_THAT(decode_error<std::int64_t>(codec, "9223372036854775808"), HasSubstr("range"));
    EXPECT_THAT(decode_error<std::uint64_t>(codec, "18446744073709551616"), HasSubstr("range"));
  }
}

TEST(Integers, BeyondLongAreRefusedWhereTheyWouldBeCalledLong) {
  constexpr auto huge = std::numeric_limits<std::uint64_t>::max();
  for (const Codec codec : {plain, typed_json}) {
    EXPECT_EQ(decode<std::uint64_t>(codec, encode(codec, huge)), huge);
  }
  for (const Codec codec : {jackson, kryo})
    EXPECT_THAT(encode_error(codec, huge), HasSubstr("Long"));
}

TEST(Reals, FloatsHaveTheirOwnSpelling) {
  EXPECT_EQ(encode(plain, 0.001F), "0.001");
  EXPECT_EQ(encode(jackson, 0.1F), "0.1");
  EXPECT_EQ(encode(typed_json, std::numeric_limits<float>::denorm_min()), "1.4E-45");
}

TEST(Reals, AreReadFromAnyNumberThatFits) {
  for (const Codec codec : all_codecs) {
    EXPECT_EQ(decode<double>(codec, encode(codec, std::int64_t{3})), 3.0);
    EXPECT_EQ(decode<float>(codec, encode(codec, 1.5)), 1.5F);
    EXPECT_THAT(decode_error<float>(codec, encode(codec, 1e300)), HasSubstr("out of range"));
  }
  EXPECT_EQ(decode<double>(plain, "+1e+21"), 1e21);
}

TEST(Plain, RefusesWhatIsNotExactlyOneValue) {
  for (const char* text : {"", "+", "+-1", " 1", "1 ", "1x", "0x10", "TRUE"}) {
    decode_error<int>(plain, text);
    decode_error<double>(plain, text);
    decode_error<bool>(plain, text);
  }
}

TEST(Strings, MustBeUtf8WhereJavaNeedsText) {
  // A stray continuation, three overlong forms, a surrogate, past U+10FFFF, and two cut short.
  for (const char* hex :
       {"80", "c080", "e08080", "f0808080", "eda080", "f4908080", "e282", "c361"}) {
    const std::string text = "ab" + unhex(hex);
    EXPECT_EQ(encode(plain, text), text);
    for (const Codec codec : {typed_json, jackson, kryo}) {
      EXPECT_THAT(encode_error(codec, text), HasSubstr("UTF-8"));
    }
    decode_error<std::string>(jackson, '"' + text + '"');
  }
}

TEST(Strings, WithHalfASurrogatePairAreRefused) {
  EXPECT_THAT(decode_error<std::string>(kryo, unhex("0382eda0bd")), HasSubstr("surrogate"));
  for (const char* text : {R"("\uD83D")", R"("\uDE00\uD83D")", R"("\uD83D\u0041")"}) {
    EXPECT_THAT(decode_error<std::string>(jackson, text), HasSubstr("surrogate"));
  }
}

TEST(Strings, AreReadInAnyJsonSpelling) {
  EXPECT_EQ(decode<std::string>(typed_json, R"( "\/\u00e9\ud83d\ude00😀" )"), "/é😀😀");
  EXPECT_EQ(decode<std::string>(jackson, R"(["java.util.UUID","0-1"])"), "0-1");
}

TEST(Base64, MustBeWellFormed) {
  for (const char* text : {R"("AQ")", R"("A=Q=")", R"("A===")", R"("AQ*=")", R"("    ")"}) {
    EXPECT_THAT(decode_error<Bytes>(jackson, text), HasSubstr("Base64"));
  }
}

TEST(Kryo, ReadsShortAndByte) {
  EXPECT_EQ(decode<int>(kryo, unhex("08d4fe")), -300);
  EXPECT_EQ(decode<int>(kryo, unhex("06fd")), -3);
}

TEST(Kryo, WritesEveryNanAlike) {
  EXPECT_EQ(encode(kryo, -std::numeric_limits<double>::quiet_NaN()), unhex("0a000000000000f87f"));
}

TEST(Kryo, SaysWhatItFoundInstead) {
  EXPECT_EQ(decode_error<std::string>(kryo, unhex("0202")),
            "expected a string but found an integer");
  EXPECT_THAT(decode_error<int>(kryo, unhex("00")), HasSubstr("null"));
  EXPECT_THAT(decode_error<Bytes>(kryo, unhex("01005024506f696ef40204")), HasSubstr("Java object"));
}

TEST(Kryo, TrustsNoLength) {
  decode_error<Bytes>(kryo, unhex("01005bc200"));
  decode_error<Bytes>(kryo, unhex("01005bc2ffffffffffffffffff"));
  decode_error<std::string>(kryo, unhex("0380"));
  decode_error<std::string>(kryo, unhex("03c1808080808080808004"));
  decode_error<std::string>(kryo, unhex("0383f09f9880"));
}

TEST(DecodeErrors, NameTheLikelyCodecButNotTheValue) {
  const std::string secret = "hunter2";
  const auto check = [&](const std::string& message, const char* advice) {
    EXPECT_THAT(message, HasSubstr(advice));
    EXPECT_THAT(message, Not(HasSubstr("hunter")));
  };
  check(decode_error<int>(plain, encode(kryo, secret)), "set Codec::kryo");
  check(decode_error<std::string>(jackson, encode(kryo, secret)), "set Codec::kryo");
  check(decode_error<std::string>(kryo, encode(typed_json, secret)), "set Codec::typed_json");
  check(decode_error<std::string>(kryo, secret), "set Codec::plain");
  check(decode_error<std::string>(typed_json, secret), "set Codec::plain");
  check(decode_error<int>(kryo, "5"), "set Codec::plain");
  check(decode_error<long>(plain, encode(jackson, 5L)), "set Codec::jackson");
}

TEST(DecodeErrors, DoNotBlameTheRightCodec) {
  for (const Codec codec : all_codecs) {
    EXPECT_THAT(decode_error<int>(codec, encode(codec, std::string("a"))), Not(HasSubstr("Codec")));
    EXPECT_THAT(decode_error<bool>(codec, encode(codec, 5)), Not(HasSubstr("Codec")));
  }
}

}  // namespace
}  // namespace redgrid::test
