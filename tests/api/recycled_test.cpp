#include <array>
#include <cstddef>
#include <memory>
#include <thread>
#include <vector>

#include <gtest/gtest.h>
#include <malloc.h>

#include <redgrid/detail/recycled.hpp>

namespace redgrid::test {
namespace {

template <std::size_t Size>
struct Block : detail::Recycled {
  std::array<char, Size> bytes{};
};

TEST(Recycled, AThreadDoesNotHoardBlocksThatItNeverAsksFor) {
  std::vector<std::unique_ptr<Block<500>>> foreign;
  const std::size_t before = ::mallinfo2().uordblks;
  while (foreign.size() < 2000) foreign.push_back(std::make_unique<Block<500>>());

  std::jthread([&] {
    const auto own = std::make_unique<Block<50>>();
    foreign.clear();
    EXPECT_LT(::mallinfo2().uordblks, before + 200'000);
  }).join();
}

}  // namespace
}  // namespace redgrid::test
