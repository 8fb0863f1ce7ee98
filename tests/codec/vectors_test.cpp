// Each row of data/codecs.tsv is a value and the bytes that a codec of Redisson 4.8.0 gave it.

#include <map>

#include "example_types.hpp"
#include "support.hpp"

namespace redgrid::test {
namespace {

template <class T>
void check(Codec codec, const std::string& text, const std::string& bytes) {
  T value{};
  if constexpr (std::floating_point<T>) {
    value = static_cast<T>(std::strtod(text.c_str(), nullptr));
  } else {
    nlohmann::json::parse(text).get_to(value);
  }
  EXPECT_EQ(encode(codec, value), bytes);
  EXPECT_TRUE(identical(decode<T>(codec, bytes), value));
}

TEST(GoldenVectors, MatchBothWays) {
  const std::map<std::string, Codec> codecs{
      {"StringCodec", Codec::plain},        {"LongCodec", Codec::plain},
      {"DoubleCodec", Codec::plain},        {"Kryo5Codec", Codec::kryo},
      {"JsonJacksonCodec", Codec::jackson}, {"TypedJsonJacksonCodec", Codec::typed_json}};
  const std::map<std::string, decltype(&check<int>)> checks{
      {"java.lang.String", check<std::string>},
      {"java.lang.Integer", check<std::int32_t>},
      {"java.lang.Long", check<std::int64_t>},
      {"java.lang.Float", check<float>},
      {"java.lang.Double", check<double>},
      {"java.lang.Boolean", check<bool>},
      {"byte[]", check<Bytes>},
      {"java.util.ArrayList<Integer>", check<std::vector<std::int32_t>>},
      {"java.util.ArrayList<Long>", check<std::vector<std::int64_t>>},
      {"java.util.HashMap<String,Integer>", check<std::map<std::string, int>>},
      {"com.example.Point", check<Point>},
      {"com.example.User", check<User>}};

  const auto rows = read_table("codecs.tsv");
  ASSERT_EQ(rows.size(), 126);
  for (const auto& row : rows) {
    SCOPED_TRACE(row[0] + ' ' + row[1] + ' ' + row[2]);
    checks.at(row[1])(codecs.at(row[0]), row[2], unhex(row[3]));
  }
}

}  // namespace
}  // namespace redgrid::test
