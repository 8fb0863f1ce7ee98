#include "codec/highway_hash.hpp"

#include <bit>
#include <span>

#include <boost/endian/conversion.hpp>

#include "codec/base64.hpp"

namespace redgrid::detail {
namespace {

using Lanes = std::array<std::uint64_t, 4>;

constexpr std::size_t packet_size = sizeof(Lanes);
constexpr Lanes redisson_key{0x9e3779b97f4a7c15, 0xf39cc0605cedc834, 0x1082276bf3a27251,
                             0xf86c6a11d0c18e95};

std::uint32_t low(std::uint64_t lane) { return static_cast<std::uint32_t>(lane); }
std::uint32_t high(std::uint64_t lane) { return static_cast<std::uint32_t>(lane >> 32); }
std::uint64_t join(std::uint64_t upper, std::uint64_t lower) { return upper << 32 | lower; }
std::uint64_t swap_halves(std::uint64_t lane) { return std::rotl(lane, 32); }

// A lane made of these bytes, lowest first, of the 16 in a pair of lanes.
template <int... Index>
std::uint64_t pick_bytes(std::uint64_t first, std::uint64_t second) {
  std::uint64_t lane = 0;
  int shift = -8;
  ((lane |= ((Index < 8 ? first : second) >> (Index % 8 * 8) & 0xff) << (shift += 8)), ...);
  return lane;
}

// The "zipper merge", which spreads the best-mixed bytes of the products over both lanes of a pair.
void add_zipped(const Lanes& from, Lanes& to) {
  for (std::size_t i = 0; i < from.size(); i += 2) {
    to[i] += pick_bytes<3, 12, 2, 5, 14, 1, 15, 0>(from[i], from[i + 1]);
    to[i + 1] += pick_bytes<11, 4, 10, 13, 9, 6, 8, 7>(from[i], from[i + 1]);
  }
}

Lanes load_packet(const char* packet) {
  Lanes lanes{};
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    lanes[i] =
        boost::endian::load_little_u64(reinterpret_cast<const unsigned char*>(packet) + 8 * i);
  }
  return lanes;
}

class State {
 public:
  State() {
    for (std::size_t i = 0; i < v0_.size(); ++i) {
      v0_[i] = mul0_[i] ^ redisson_key[i];
      v1_[i] = mul1_[i] ^ swap_halves(redisson_key[i]);
    }
  }

  void absorb(const Lanes& packet) {
    for (std::size_t i = 0; i < packet.size(); ++i) {
      v1_[i] += mul0_[i] + packet[i];
      mul0_[i] ^= std::uint64_t{low(v1_[i])} * high(v0_[i]);
      v0_[i] += mul1_[i];
      mul1_[i] ^= std::uint64_t{low(v0_[i])} * high(v1_[i]);
    }
    add_zipped(v1_, v0_);
    add_zipped(v0_, v1_);
  }

  // Absorbs the last 1 to 31 bytes, and their count.
  void absorb_tail(std::string_view tail) {
    const std::size_t size = tail.size();
    const int turn = static_cast<int>(size);
    for (auto& lane : v0_) lane += join(size, size);
    for (auto& lane : v1_) lane = join(std::rotl(high(lane), turn), std::rotl(low(lane), turn));

    std::array<char, packet_size> packet{};
    const std::string_view odd = tail.substr(size - size % 4);
    tail.copy(packet.data(), size - odd.size());
    if (size >= 16) {
      tail.copy(&packet[28], 4, size - 4);
    } else if (!odd.empty()) {
      packet[16] = odd.front();
      packet[17] = odd[odd.size() / 2];
      packet[18] = odd.back();
    }
    absorb(load_packet(packet.data()));
  }

  std::array<std::uint64_t, 2> finish() {
    for (int round = 0; round < 6; ++round) {
      absorb({swap_halves(v0_[2]), swap_halves(v0_[3]), swap_halves(v0_[0]), swap_halves(v0_[1])});
    }
    return {v0_[0] + mul0_[0] + v1_[2] + mul1_[2], v0_[1] + mul0_[1] + v1_[3] + mul1_[3]};
  }

 private:
  Lanes mul0_{0xdbe6d5d5fe4cce2f, 0xa4093822299f31d0, 0x13198a2e03707344, 0x243f6a8885a308d3};
  Lanes mul1_{0x3bd39e10cb0ef593, 0xc0acf169b5f18a8c, 0xbe5466cf34e90c6c, 0x452821e638d01377};
  Lanes v0_{};
  Lanes v1_{};
};

}  // namespace

std::array<std::uint64_t, 2> hash128(std::string_view data) {
  State state;
  for (; data.size() >= packet_size; data.remove_prefix(packet_size)) {
    state.absorb(load_packet(data.data()));
  }
  if (!data.empty()) state.absorb_tail(data);
  return state.finish();
}

std::string hash128_bytes(std::string_view data) {
  auto words = hash128(data);
  for (auto& word : words) boost::endian::native_to_big_inplace(word);
  return {reinterpret_cast<const char*>(words.data()), sizeof(words)};
}

std::string hash128_base64(std::string_view data) {
  const std::string bytes = hash128_bytes(data);
  std::string text;
  append_base64(std::as_bytes(std::span(bytes)), text);
  text.resize(22);
  return text;
}

}  // namespace redgrid::detail
