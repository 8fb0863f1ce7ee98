#include "executor/packed_texts.hpp"

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace redgrid::detail {
namespace {

/// The tags that announce a length: one range that holds it, then one each for a longer field.
struct Tags {
  unsigned inline_first;
  unsigned inline_last;
  unsigned sized_first;
  unsigned sized_last;
  unsigned first_width;
};
constexpr Tags array_tags{0x90, 0x9f, 0xdc, 0xdd, 2};
constexpr Tags string_tags{0xa0, 0xbf, 0xd9, 0xdb, 1};

// Takes a length from the front, which what remains must be able to hold.
std::optional<std::size_t> take_length(std::string_view& bytes, const Tags& tags) {
  if (bytes.empty()) return std::nullopt;
  const unsigned tag = static_cast<unsigned char>(bytes[0]);
  std::size_t length = 0;
  std::size_t width = 0;
  if (tag >= tags.inline_first && tag <= tags.inline_last) {
    length = tag - tags.inline_first;
  } else if (tag >= tags.sized_first && tag <= tags.sized_last) {
    width = tags.first_width << (tag - tags.sized_first);
  } else {
    return std::nullopt;
  }
  if (bytes.size() <= width) return std::nullopt;
  for (const char byte : bytes.substr(1, width)) {
    length = length << 8U | static_cast<unsigned char>(byte);
  }
  bytes.remove_prefix(1 + width);
  return length <= bytes.size() ? std::optional(length) : std::nullopt;
}

Reply malformed() { return Reply(Reply::Failure{"ERR the reply is no packed list of strings"}); }

}  // namespace

Reply unpack_texts(std::string_view packed) {
  const auto count = take_length(packed, array_tags);
  if (!count) return malformed();
  std::vector<Reply> texts;
  texts.reserve(*count);
  while (texts.size() < *count) {
    const auto size = take_length(packed, string_tags);
    if (!size) return malformed();
    texts.emplace_back(std::string(packed.substr(0, *size)));
    packed.remove_prefix(*size);
  }
  return packed.empty() ? Reply(std::move(texts)) : malformed();
}

}  // namespace redgrid::detail
