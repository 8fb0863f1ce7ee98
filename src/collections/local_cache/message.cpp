#include "collections/local_cache/message.hpp"

#include <cstddef>
#include <stdexcept>

#include <fmt/format.h>

#include "codec/highway_hash.hpp"

namespace redgrid::detail::local_cache {
namespace {

using Type = Message::Type;

constexpr std::size_t count_size = 4;
constexpr std::size_t word_size = 8;

void append_number(std::string& out, std::uint64_t number, std::size_t size) {
  while (size-- > 0) out.push_back(static_cast<char>(number >> (8 * size)));
}

std::string head(Type type, Sender sender) {
  return static_cast<char>(type) + packed(sender.cache) + packed(sender.write);
}

// Throws `out_of_range` past the end.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] std::size_t left() const { return rest_.size(); }

  std::string_view bytes(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_ = rest_.substr(size);
    return taken;
  }

  std::uint64_t number(std::size_t size) {
    std::uint64_t value = 0;
    for (const char byte : bytes(size)) value = value << 8U | static_cast<unsigned char>(byte);
    return value;
  }

  template <class Pair>
  Pair two_words() {
    return {number(word_size), number(word_size)};
  }

  std::vector<Hash> hashes() {
    std::vector<Hash> all;
    for (auto count = number(count_size); count > 0; --count) all.push_back(two_words<Hash>());
    return all;
  }

 private:
  std::string_view rest_;
};

Message read(Reader in) {
  Message message;
  message.type = static_cast<Type>(in.number(1));
  if (message.type <= Type::update) message.sender = in.two_words<Sender>();
  switch (message.type) {
    case Type::clear: {
      message.whole = true;
      const auto id = in.two_words<Hash>();
      if (in.number(1) != 0) message.request = fmt::format("{:016x}{:016x}", id[0], id[1]);
      return message;
    }
    case Type::invalidate:
      message.hashes = in.hashes();
      return message;
    case Type::update:
      while (in.left() > 0) {
        message.entries.push_back(in.bytes(in.number(count_size)));
        message.hashes.push_back(hash128(message.entries.back()));
        message.entries.push_back(in.bytes(in.number(count_size)));
      }
      return message;
    case Type::disable:
    case Type::enable:
      message.request = in.bytes(in.number(1));
      if (message.type == Type::disable) {
        message.timeout = std::chrono::milliseconds(in.number(word_size));
      }
      // Redisson before 4.4 sends no flag.
      message.whole = in.left() % sizeof(Hash) != count_size && in.number(1) != 0;
      message.hashes = in.hashes();
      return message;
    case Type::disable_ack:
      return message;
  }
  throw std::out_of_range("unknown type");
}

}  // namespace

Message read_message(std::string_view bytes) {
  try {
    return read(Reader(bytes));
  } catch (const std::out_of_range&) {
    Message clear;
    clear.whole = true;
    return clear;
  }
}

std::string clear_message(Sender sender) {
  // A request id, which nobody needs, and the flag that asks for no reply.
  return head(Type::clear, sender).append(sizeof(Hash) + 1, '\0');
}

std::string invalidate_message(Sender sender, std::span<const Hash> hashes) {
  std::string out = head(Type::invalidate, sender);
  append_number(out, hashes.size(), count_size);
  return out + packed(hashes);
}

std::string update_message(Sender sender, std::span<const std::string_view> entries) {
  std::string out = head(Type::update, sender);
  for (const std::string_view bytes : entries) {
    append_number(out, bytes.size(), count_size);
    out.append(bytes);
  }
  return out;
}

std::string packed(std::span<const Hash> hashes) {
  std::string out;
  for (const Hash& hash : hashes) out.append(packed(hash[0])).append(packed(hash[1]));
  return out;
}

std::string packed(std::uint64_t number) {
  std::string out;
  append_number(out, number, word_size);
  return out;
}

}  // namespace redgrid::detail::local_cache
