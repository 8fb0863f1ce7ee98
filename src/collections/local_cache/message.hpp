#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace redgrid::detail::local_cache {

/// How messages name a key: the `hash128` of its bytes.
using Hash = std::array<std::uint64_t, 2>;

/// Java compares these 16 bytes only with its own, so ours also say which write is speaking.
struct Sender {
  std::uint64_t cache = 0;
  std::uint64_t write = 0;
};

/// What travels on a map's channel, in Redisson's format. It refers to the bytes it was read from.
struct Message {
  enum class Type : std::uint8_t { clear, invalidate, update, disable, disable_ack, enable };

  Type type = Type::clear;
  Sender sender;
  /// Whether it is about the whole map, and not about `hashes`.
  bool whole = false;
  std::vector<Hash> hashes;
  /// Of an update: a key and a value for each hash.
  std::vector<std::string_view> entries;
  /// Of a disable, an enable, and a clear that wants a reply: the request's id as text.
  std::string request;
  /// Of a disable.
  std::chrono::milliseconds timeout{};
};

/// Reads a message. What cannot be read may have been about anything, and counts as a clear.
Message read_message(std::string_view bytes);

std::string clear_message(Sender sender);
std::string invalidate_message(Sender sender, std::span<const Hash> hashes);
/// `entries` are keys and values in turn.
std::string update_message(Sender sender, std::span<const std::string_view> entries);
inline constexpr std::string_view disable_ack_message = "\x04";

/// The numbers' bytes, big-endian, one after another.
std::string packed(std::span<const Hash> hashes);
std::string packed(std::uint64_t number);

}  // namespace redgrid::detail::local_cache
