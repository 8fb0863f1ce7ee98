#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <redgrid/values/bucket.hpp>

#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using Text = std::optional<std::string>;

class Bucket : public ObjectTest {
 protected:
  bool expires() const { return bucket.remain_time_to_live().has_value(); }

  RBucket<std::string> bucket{client, "bucket"};
};

TEST_F(Bucket, BehavesLikeAnOptional) {
  std::mt19937 random(1);
  const std::vector<Text> choices{std::nullopt, "", "a", std::string("\0b", 2)};
  Text model;
  for (int step = 0; step < 500; ++step) {
    SCOPED_TRACE(step);
    const std::string value = *choices[1 + random() % 3];
    const Text& expected = choices[random() % 4];
    const Text& next = choices[random() % 4];
    switch (random() % 6) {
      case 0:
        bucket.set(*(model = value));
        break;
      case 1:
        ASSERT_EQ(bucket.set_if_absent(value), !model);
        if (!model) model = value;
        break;
      case 2:
        ASSERT_EQ(bucket.set_if_exists(value), model.has_value());
        if (model) model = value;
        break;
      case 3:
        ASSERT_EQ(bucket.get_and_set(value), std::exchange(model, value));
        break;
      case 4:
        ASSERT_EQ(bucket.get_and_delete(), std::exchange(model, std::nullopt));
        break;
      default:
        ASSERT_EQ(bucket.compare_and_set(expected, next), model == expected);
        if (model == expected) model = next;
    }
    ASSERT_EQ(bucket.get(), model);
    ASSERT_EQ(bucket.size(), model.value_or("").size());
  }
}

TEST_F(Bucket, WritesSetKeepOrDropTheExpiry) {
  EXPECT_TRUE(bucket.set_if_absent("a", Ttl{1h}));
  bucket.set_and_keep_ttl("b");
  EXPECT_TRUE(expires());
  EXPECT_EQ(bucket.get_and_clear_expire(), "b");
  EXPECT_FALSE(expires());
  EXPECT_EQ(bucket.get_and_expire(Ttl{1h}), "b");
  EXPECT_TRUE(expires());
  bucket.set("c");
  EXPECT_FALSE(expires());
  EXPECT_EQ(bucket.get_and_set("d", Ttl{1h}), "c");
  EXPECT_TRUE(expires());
  EXPECT_FAILS(Errc::invalid_argument, bucket.set("e", Ttl{0s}));
  bucket.set("f", Ttl{1ms});
  EXPECT_TRUE(eventually([&] { return !bucket.exists(); }));
}

TEST_F(Bucket, BatchedSetsKeepTheirKeysAndOrder) {
  Batch batch(client);
  std::vector<RBucket<std::string>> buckets;
  for (const char* name : {"{t}a", "{t}b", "c", "d"}) buckets.emplace_back(client, name);
  for (std::size_t i = 0; i < 8; ++i) buckets[i % 4].in(batch).set(std::to_string(i));
  auto first = buckets[0].in(batch).get();
  batch.execute();
  EXPECT_EQ(first.get(), "4");
  for (std::size_t i = 0; i < 4; ++i) {
    EXPECT_EQ(buckets[i].async().get().get(), std::to_string(i + 4));
  }
}

TEST_F(Bucket, AnotherTypeIsAnErrorAndStays) {
  client.command("RPUSH", key("bucket"), "a");
  EXPECT_FAILS(Errc::wrong_type, bucket.get());
  EXPECT_FAILS(Errc::wrong_type, bucket.get_and_delete());
  EXPECT_FAILS(Errc::wrong_type, bucket.compare_and_set(std::nullopt, "b"));
  EXPECT_EQ(client.command("LLEN", key("bucket")).integer(), 1);
}

TEST_F(Bucket, UndecodableValueNamesItsCodecAndStays) {
  const RBucket<int> kryo(client, "bucket", Codec::kryo);
  const RBucket<int> plain(client, "bucket");
  kryo.set(300, Ttl{1h});
  const std::string message = message_of([&] { return plain.get(); });
  EXPECT_TRUE(mentions(message, key("bucket")));
  EXPECT_TRUE(mentions(message, "kryo"));

  const auto is_back = [&] { return bucket.get() == "\x02\xd8\x04" && expires(); };
  EXPECT_FAILS(Errc::decode_failed, plain.get_and_delete());
  ASSERT_TRUE(eventually(is_back));
  EXPECT_FAILS(Errc::decode_failed, plain.get_and_set(1));
  EXPECT_TRUE(eventually(is_back));
}

}  // namespace
}  // namespace redgrid::test
