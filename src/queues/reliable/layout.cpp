#include "queues/reliable/layout.hpp"

#include <array>
#include <atomic>
#include <charconv>
#include <cstddef>
#include <functional>
#include <span>
#include <system_error>

#include <fmt/compile.h>
#include <fmt/format.h>

#include <redgrid/queues/reliable_queue_core.hpp>

namespace redgrid::detail::reliable {
namespace {

// The keys after the main one, in the order that the scripts expect.
constexpr std::array<std::string_view, 5> suffixes{"ready", "claims", "leases", "urgent",
                                                   "delayed"};
constexpr std::string_view dead_suffix = "dead";

// Returns what the keys begin with. They are spelled in one string, since each call needs them.
std::string add_suffixed(const Target& queue, CallBuilder& call,
                         std::span<const std::string_view> wanted) {
  std::string key = queue.suffixed("delayed");
  const std::size_t stem = key.rfind(':') + 1;
  for (const std::string_view suffix : wanted) {
    key.resize(stem);
    call.key(key.append(suffix));
  }
  key.resize(stem);
  return key;
}

template <class Number>
Number take_number(std::string_view& bytes) {
  Number number{};
  const char* const end = bytes.data() + bytes.size();
  const auto [next, error] = std::from_chars(bytes.data(), end, number);
  if (error != std::errc() || next == end || *next != ' ') {
    throw Error(Errc::wrong_type, "the key holds something that is not a message of this queue");
  }
  bytes = {next + 1, end};
  return number;
}

}  // namespace

void add_keys(const Target& queue, CallBuilder& call) {
  std::string dead = add_suffixed(queue, call, suffixes);
  call.key(dead.append(dead_suffix));
  call.key(dead.insert(0, queue.side_prefix()).append(1, ':').append(suffixes[0]));
}

void add_sending_keys(const Target& queue, CallBuilder& call) {
  call.key(queue.suffixed(suffixes[0]));
}

void add_acknowledging_keys(const Target& queue, CallBuilder& call) {
  add_suffixed(queue, call, std::span(suffixes).first(3));
}

void add_claim_keys(const Target& queue, CallBuilder& call) {
  add_suffixed(queue, call, std::span(suffixes).subspan(1, 2));
}

std::string seen_key(const Target& queue) { return queue.suffixed("seen"); }

std::vector<std::string> side_keys(const Target& queue) {
  std::vector<std::string> keys{seen_key(queue)};
  for (const std::string_view suffix : suffixes) keys.push_back(queue.suffixed(suffix));
  return keys;
}

Channel channel_of(const Target& queue) {
  return {Channel::Type::automatic, queue.suffixed(suffixes[0])};
}

Scope dead_letters(const Scope& queue) {
  return {make_scope(engine_of(queue), kind, queue.target->suffixed(dead_suffix)).target,
          queue.timeout};
}

Record::Record(std::string_view bytes)
    : failures(take_number<std::uint32_t>(bytes)),
      delivery_limit(take_number<std::uint32_t>(bytes)),
      priority(take_number<std::uint8_t>(bytes)) {
  const auto id_size = take_number<std::size_t>(bytes);
  id = bytes.substr(0, id_size);
  payload = bytes.substr(id.size());
}

std::string payload_of(std::string_view record) { return std::string(Record(record).payload); }

// Counts on from a random 64-bit number. An id is short because Redis hashes each byte that enters
// Lua, and this one enters nine times.
std::string new_id(const Scope& queue) {
  constexpr std::string_view digits =
      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_";
  static std::atomic<std::uint64_t> count{0};
  std::uint64_t number = std::hash<std::string>()(engine_of(queue).id) + count++;
  std::string id(11, '0');
  for (char& digit : id) {
    digit = digits[number % digits.size()];
    number /= digits.size();
  }
  return id;
}

std::string append_record(CallBuilder& call, const Scope& queue, std::string_view payload,
                          std::uint32_t delivery_limit) {
  std::string id = new_id(queue);
  fmt::memory_buffer record;
  fmt::format_to(fmt::appender(record), FMT_COMPILE("0 {} 0 {} "), delivery_limit, id.size());
  record.append(id);
  record.append(payload);
  call.arg(id).arg({record.data(), record.size()});
  return id;
}

}  // namespace redgrid::detail::reliable
