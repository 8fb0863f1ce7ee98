#include <cstddef>
#include <cstdint>

#include "fuzz/target.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  redgrid::fuzz::check({reinterpret_cast<const char*>(data), size});
  return 0;
}
