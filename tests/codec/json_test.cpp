#include <limits>
#include <map>
#include <set>

#include "account.hpp"
#include "example_types.hpp"
#include "random.hpp"
#include "support.hpp"

namespace redgrid::test {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Account, id)

namespace {

using nlohmann::json;

struct Ticket {
  std::string code;
  bool operator==(const Ticket&) const = default;
};
void to_json(json& out, const Ticket& ticket) { out = ticket.code; }
void from_json(const json& in, Ticket& ticket) { in.get_to(ticket.code); }

struct Sample {
  json any = json::array({1, 5'000'000'000});
  Bytes data{std::byte{1}, std::byte{2}};
  std::vector<std::int64_t> ids{1};
  double limit = std::numeric_limits<double>::infinity();
  std::map<std::string, Point> places{{"k", {1, 2}}};
  std::vector<float> ratios{0.1F};
  std::set<std::string> roles{"a"};
  Ticket ticket{"00000000-0000-0001-0000-000000000002"};
  bool operator==(const Sample&) const = default;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, any, data, ids, limit, places, ratios, roles, ticket)

struct Tree {
  std::vector<Tree> children;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tree, children)

struct Route {
  Point start;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Route, start)

}  // namespace
}  // namespace redgrid::test

template <>
struct redgrid::JavaClass<redgrid::test::Ticket> {
  static constexpr auto name = "java.util.UUID";
};

template <>
struct redgrid::JavaClass<redgrid::test::Sample> {
  static constexpr auto name = "com.example.Sample";
  static constexpr std::array fields{field<nlohmann::json>("any"),
                                     field<Bytes>("data"),
                                     field<std::vector<std::int64_t>>("ids"),
                                     field<double>("limit"),
                                     field<std::map<std::string, test::Point>>("places"),
                                     field<std::vector<float>>("ratios"),
                                     field<std::set<std::string>>("roles"),
                                     field<test::Ticket>("ticket")};
};

template <>
struct redgrid::JavaClass<redgrid::test::Tree> {
  static constexpr auto name = "Tree";
  static constexpr std::array fields{field<std::vector<test::Tree>>("children")};
};

template <>
struct redgrid::JavaClass<redgrid::test::Route> {
  static constexpr auto name = "Route";
};

namespace redgrid::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using enum Codec;

template <class T>
void expect_bytes(Codec codec, const T& value, const std::string& bytes) {
  EXPECT_EQ(encode(codec, value), bytes);
  EXPECT_TRUE(decode<T>(codec, bytes) == value) << bytes;
}

json random_json(Random& random, int depth) {  // NOLINT(misc-no-recursion)
  switch (random.below(depth == 0 ? 4 : 7)) {
    case 0:
      return random.next<bool>();
    case 1:
      return random.next<std::int64_t>();
    case 2:
      return random.next<std::int32_t>() / 7.0;
    case 3:
      return random.next<std::string>();
    case 4:
      return json::array({"java.lang.Long", random_json(random, depth - 1)});
    case 5:
      return json::array({random_json(random, depth - 1), nullptr, json::array(), json::object()});
    default:
      json object = json::object();
      for (auto size = random.below(4); size > 0; --size) {
        object[random.next<std::string>()] = random_json(random, depth - 1);
      }
      return object;
  }
}

std::string nested_arrays(std::size_t depth) {
  return std::string(depth, '[') + std::string(depth, ']');
}

TEST(Json, SurvivesARoundTripAndAgreesWithNlohmann) {
  Random random;
  for (int i = 0; i < 500; ++i) {
    const json value = random_json(random, 4);
    for (const Codec codec : all_codecs)
      ASSERT_EQ(decode<json>(codec, encode(codec, value)), value);
    ASSERT_EQ(json::parse(encode(plain, value)), value);
    ASSERT_EQ(decode<json>(plain, value.dump(2, ' ', i % 2 == 0)), value);
  }
}

TEST(Json, AcceptsExactlyTheDamagedTextThatNlohmannDoes) {
  Random random;
  for (int i = 0; i < 3000; ++i) {
    const std::string text = random.damage(random_json(random, 2).dump());
    // nlohmann takes a NUL for the end of the input.
    if (const json expected = json::parse(text, nullptr, false);
        expected.is_discarded() || text.contains('\0')) {
      decode_error<json>(plain, text);
    } else {
      ASSERT_EQ(decode<json>(plain, text), expected);
    }
  }
}

TEST(Json, RefusesMalformedText) {
  for (const char* text : {"", "01", "1.", "-", "1e", ".5", "+1", "NaN", "[1,]", "[,]", "{1:2}",
                           R"({"a":1,})", R"({"a" 1})", "[1}", "{} {}", R"("\x")", R"("\u+123")"}) {
    for (const Codec codec : {plain, jackson}) decode_error<json>(codec, text);
  }
  const std::string whole = encode(jackson, Sample{});
  for (std::size_t size = 0; size < whole.size(); ++size) {
    decode_error<Sample>(jackson, whole.substr(0, size));
  }
}

TEST(Json, NestsAThousandDeepAndNoDeeper) {
  expect_bytes(plain, json::parse(nested_arrays(1000)), nested_arrays(1000));
  for (const std::size_t depth : {1001U, 100'000U}) {
    EXPECT_THAT(decode_error<json>(plain, nested_arrays(depth)), HasSubstr("1000 levels"));
    EXPECT_THAT(encode_error(plain, json::parse(nested_arrays(depth))), HasSubstr("1000 levels"));
  }
  std::string wrappers;
  for (int i = 0; i < 100'000; ++i) wrappers += R"(["a.B",{"k":)";
  EXPECT_THAT(decode_error<json>(jackson, wrappers), HasSubstr("1000 levels"));
}

TEST(Json, OmitsNullMembersOnlyWhereJavaDoes) {
  const json value = {{"a", nullptr}};
  expect_bytes(plain, value, R"({"a":null})");
  EXPECT_EQ(encode(typed_json, value), "{}");
  EXPECT_EQ(encode(jackson, value), R"({"@class":"java.util.HashMap"})");
}

TEST(Json, TravelsAsAStringUnderKryo) {
  expect_bytes(kryo, Point{1, 2}, encode(kryo, std::string(R"({"x":1,"y":2})")));
  EXPECT_THAT(decode_error<Point>(kryo, encode(kryo, 1)), HasSubstr("Kryo string"));
}

TEST(Json, RefusesWhatCouldNotBeReadBack) {
  EXPECT_THAT(encode_error(plain, json(std::nan(""))), HasSubstr("NaN"));
  EXPECT_THAT(encode_error(plain, json::binary({1})), HasSubstr("binary"));
  EXPECT_THAT(encode_error(plain, json{{"\xff", 1}}), HasSubstr("UTF-8"));
}

TEST(Json, RangeChecksTheElementsOfContainers) {
  EXPECT_THAT(decode_error<std::vector<std::uint8_t>>(plain, "[256]"), HasSubstr("out of range"));
  EXPECT_THAT(decode_error<std::vector<int>>(plain, "[1.5]"), HasSubstr("expected an integer"));
}

TEST(Json, ExplainsAFailedFromJsonWithoutTheValue) {
  EXPECT_THAT(decode_error<Point>(plain, R"({"x":1})"), HasSubstr("'y' not found"));
  EXPECT_THAT(decode_error<Point>(plain, R"({"x":"hunter2","y":1})"),
              AllOf(HasSubstr("must be number"), Not(HasSubstr("hunter2"))));
}

// coder_test.cpp uses Coder<Account> too, without JSON; the linker keeps one copy of its members.
TEST(Json, WorksForATypeThatAnotherFileStoresWithoutIt) {
  EXPECT_EQ(encode(plain, Account{7}), R"({"id":7})");
  EXPECT_EQ(decode<Account>(plain, R"({"id":7})").id, 7);
}

// The expected text in these two tests is what Redisson 4.8.0 writes.
TEST(Jackson, WritesDeclaredFieldsAsJavaDoes) {
  expect_bytes(
      jackson, Sample{},
      R"({"@class":"com.example.Sample",)"
      R"("any":["java.util.ArrayList",[1,["java.lang.Long",5000000000]]],"data":"AQI=",)"
      R"("ids":["java.util.ArrayList",[["java.lang.Long",1]]],"limit":"Infinity",)"
      R"("places":{"@class":"java.util.HashMap","k":{"@class":"com.example.Point","x":1,"y":2}},)"
      R"("ratios":["java.util.ArrayList",[0.1]],"roles":["java.util.HashSet",["a"]],)"
      R"("ticket":["java.util.UUID","00000000-0000-0001-0000-000000000002"]})");
  expect_bytes(typed_json, Sample{},
               R"({"any":[1,5000000000],"data":"AQI=","ids":[1],"limit":"Infinity",)"
               R"("places":{"k":{"x":1,"y":2}},"ratios":[0.1],"roles":["a"],)"
               R"("ticket":"00000000-0000-0001-0000-000000000002"})");
}

TEST(Jackson, NamesElementsWhoseTypeJavaHasErased) {
  expect_bytes(jackson, std::vector<std::vector<float>>{{0.5F}},
               R"(["java.util.ArrayList",[["java.util.ArrayList",[["java.lang.Float",0.5]]]]])");
  expect_bytes(jackson, std::vector{1.5, std::numeric_limits<double>::infinity()},
               R"(["java.util.ArrayList",[1.5,["java.lang.Double","Infinity"]]])");
  expect_bytes(jackson, std::vector{Bytes(1), Bytes()},
               R"(["java.util.ArrayList",[["[B","AA=="],["[B",""]]])");
}

TEST(Jackson, WritesAStructThatContainsItself) {
  EXPECT_EQ(encode(jackson, Tree{{Tree{}}}),
            R"({"@class":"Tree","children":["java.util.ArrayList",[)"
            R"({"@class":"Tree","children":["java.util.ArrayList",[]]}]]})");
}

TEST(Jackson, SaysWhichStructHasNoClass) {
  EXPECT_THAT(encode_error(jackson, Account{}), HasSubstr("redgrid::JavaClass"));
  EXPECT_THAT(encode_error(jackson, Route{}), AllOf(HasSubstr(R"("start")"), HasSubstr("field")));
}

TEST(Jackson, NeverLetsDataNameAClass) {
  const std::map<std::string, std::string> map{{"@class", "com.example.Other"}};
  EXPECT_THAT(encode_error(jackson, map), AllOf(HasSubstr("@class"), Not(HasSubstr("Other"))));
  EXPECT_THAT(encode_error(jackson, json::array({map})), HasSubstr("@class"));
  expect_bytes(jackson, std::vector<std::string>{"com.example.Other", "x"},
               R"(["java.util.ArrayList",["com.example.Other","x"]])");
  // TypedJsonJacksonCodec gives the key no meaning.
  expect_bytes(typed_json, map, R"({"@class":"com.example.Other"})");
}

TEST(Jackson, ReadsLiberally) {
  for (const char* text :
       {R"({"x":1,"y":2})", R"({"y":["java.lang.Long",2],"@class":"a.B","x":1,"z":0})"}) {
    EXPECT_EQ(decode<Point>(jackson, text), (Point{1, 2}));
  }
  EXPECT_EQ(decode<json>(jackson, R"(["[I",[1]])"), json::array({1}));
  EXPECT_EQ(decode<json>(jackson, R"(["com.example.Colour","RED"])"), "RED");
  EXPECT_EQ(decode<json>(jackson, R"({"@class":"java.util.HashMap","@class":"x"})"),
            (json{{"@class", "x"}}));
}

TEST(Jackson, TellsABareArrayFromAWrapper) {
  for (const char* text :
       {R"(["a","b"])", R"(["example.com","b"])", R"(["a.B","c","d"])", R"(["a.B"])"}) {
    EXPECT_EQ(decode<json>(jackson, text), json::parse(text));
  }
  EXPECT_THAT(decode<std::vector<std::string>>(jackson, R"(["a.B","c"])"),
              testing::ElementsAre("a.B", "c"));
}

}  // namespace
}  // namespace redgrid::test
