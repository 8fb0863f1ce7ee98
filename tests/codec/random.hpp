#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

#include <redgrid/codec/scalar.hpp>

namespace redgrid::test {

/// The same awkward values on every run.
class Random {
 public:
  std::size_t below(std::size_t limit) { return engine_() % limit; }

  template <class T>
  T next() {
    if constexpr (std::same_as<T, std::string>) {
      return text();
    } else if constexpr (std::same_as<T, Bytes>) {
      Bytes bytes(below(200));
      for (auto& byte : bytes) byte = static_cast<std::byte>(engine_());
      return bytes;
    } else if constexpr (std::same_as<T, bool>) {
      return below(2) == 0;
    } else if constexpr (std::floating_point<T>) {
      if (below(2) == 0) return static_cast<T>(next<std::int32_t>()) / 1000;
      using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
      return std::bit_cast<T>(static_cast<Bits>(engine_()));
    } else {
      const auto bits = static_cast<std::int64_t>(engine_());
      return static_cast<T>(bits >> below(64));
    }
  }

  /// `bytes` with one byte changed, added or removed.
  std::string damage(std::string bytes) {
    const std::size_t position = below(bytes.size() + 1);
    const std::size_t removed = below(2);
    const std::size_t added = below(2);
    return bytes.replace(position, removed, added, next<char>());
  }

 private:
  std::string text() {
    using namespace std::string_view_literals;
    constexpr std::array special{"\0"sv,     "\x1f"sv,       "\n"sv,        R"(")"sv,
                                 R"(\)"sv,   "/"sv,          "\x7f"sv,      "\u0080"sv,
                                 "\u07ff"sv, "\u0800"sv,     "\ud7ff"sv,    "\ue000"sv,
                                 "\uffff"sv, "\U00010000"sv, "\U0010ffff"sv};
    const std::size_t rarity = 1 + below(60);
    std::string value;
    for (std::size_t size = below(90); size > 0; --size) {
      if (below(rarity) == 0) {
        value += special.at(below(special.size()));
      } else {
        value += static_cast<char>(' ' + below(95));
      }
    }
    return value;
  }

  std::mt19937_64 engine_{20240229};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
};

}  // namespace redgrid::test
