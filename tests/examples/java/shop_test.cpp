#include <cstdint>
#include <string>

#include <redgrid/client.hpp>
#include <redgrid/collections/map.hpp>

#include "examples/example_test.hpp"

namespace redgrid::test {
namespace {

using Shop = ExampleTest;

TEST_F(Shop, SellsWhatJavaStocksAndHearsOfTheShipment) {
  Process java = launch({JAVA_PROGRAM, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp",
                         CLASS_PATH, "com.example.Shipping"});
  ASSERT_TRUE(says(java, "stocked 10 tea"));

  Process shop = start({"shop", "tea", "7"});
  EXPECT_EQ(line_of(shop), "Java shipped 7 tea");
  EXPECT_EQ(shop.wait(patience), 0);
  EXPECT_EQ(start({"shop", "tea", "4"}).wait(patience), 1);

  const RMap<std::string, std::int32_t> stock(Client(server.url()), "stock", Codec::kryo);
  EXPECT_EQ(stock.get("tea"), 3);
}

}  // namespace
}  // namespace redgrid::test
