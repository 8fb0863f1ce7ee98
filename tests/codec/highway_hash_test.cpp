#include "codec/highway_hash.hpp"

#include "support.hpp"

namespace redgrid::test {
namespace {

TEST(HighwayHash, GivesWordsBytesAndBase64) {
  EXPECT_THAT(detail::hash128("abc"), testing::ElementsAre(0x0610392ec6557ad6, 0x8bcb58c345594726));
  EXPECT_EQ(detail::hash128_bytes(""), unhex("b7aad9c226c6a36bb2d4e4a63557bca6"));
  EXPECT_EQ(detail::hash128_base64("abc"), "BhA5LsZVetaLy1jDRVlHJg");
}

// The table is what Redisson 4.8.0 computes for these inputs.
TEST(HighwayHash, MatchesRedissonAtEveryLength) {
  const auto rows = read_table("highway_hash.tsv");
  ASSERT_EQ(rows.size(), 71);
  std::string input;
  for (const auto& row : rows) {
    SCOPED_TRACE(row[0]);
    EXPECT_EQ(detail::hash128_bytes(input), unhex(row[1]));
    EXPECT_EQ(detail::hash128_base64(input), row[2]);
    input += static_cast<char>(input.size() * 37 + 200);
  }
}

}  // namespace
}  // namespace redgrid::test
