#include <string>

#include <redgrid/collections/map.hpp>
#include <redgrid/collections/map_cache.hpp>

#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using MapErrors = ObjectTest;

TEST_F(MapErrors, NameTheObjectTheKeyAndTheLikelyCodec) {
  const RMap<std::string, int> map(client, "map");
  const std::string bad = "b\r\n$d";
  map.fast_put("good", 1);
  client.command("HSET", key("map"), bad, "\x02\x02");

  for (const std::string& message : {
           message_of([&] { return map.get(bad); }),
           message_of([&] { return map.async().get(bad).get(); }),
           message_of([&] { return map.get_or_default(bad, 0); }),
           message_of([&] { return map.put_if_absent(bad, 0); }),
           message_of([&] { return map.get_all({"good", "absent", bad}); }),
           message_of([&] { return map.compute_if_absent(bad, [] { return 0; }); }),
           message_of([&] { return map.compute(bad, [](auto) { return 0; }); }),
           message_of([&] { return map.begin(); }),
       }) {
    EXPECT_TRUE(mentions(message, "RMap \"" + key("map") + R"(": at key "b\r\n$d": )"));
    EXPECT_TRUE(mentions(message, "Codec::kryo"));
  }
  EXPECT_EQ(map.value_size(bad), 2);
}

TEST_F(MapErrors, NameTheObjectOnceIfComputeCannotEncode) {
  const auto check = [](const auto& map, const std::string& subject) {
    std::string no_text = "\xff";
    for (const std::string& message : {
             message_of([&] { return map.compute(no_text, [](auto old) { return old; }); }),
             message_of([&] { return map.compute("key", [&](const auto&) { return no_text; }); }),
         }) {
      EXPECT_EQ(message.rfind(subject), 0) << message;
    }
  };
  check(RMap<std::string, std::string>(client, "map", Codec::jackson), "RMap \"" + key("map"));
  check(RMapCache<std::string, std::string>(client, "cache", Codec::jackson),
        "RMapCache \"" + key("cache"));
}

}  // namespace
}  // namespace redgrid::test
