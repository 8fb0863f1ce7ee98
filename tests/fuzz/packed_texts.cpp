// Packed bytes give strings or an error, and any strings that are packed come back.

#include "executor/packed_texts.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "fuzz/target.hpp"

namespace redgrid::fuzz {
namespace {

std::string header(char tag, std::size_t length) {
  std::string bytes(1, tag);
  for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(length >> shift);
  return bytes;
}

// MessagePack, with the widest tags.
std::string pack(const std::vector<std::string_view>& texts) {
  std::string bytes = header('\xdd', texts.size());
  for (const std::string_view text : texts) bytes.append(header('\xdb', text.size())).append(text);
  return bytes;
}

}  // namespace

void check(std::string_view input) {
  std::vector<std::string_view> texts{input};
  const Reply reply = detail::unpack_texts(input);
  if (!reply.is_error()) {
    for (const Reply& element : reply.elements()) texts.emplace_back(element.text());
  }

  const std::string packed = pack(texts);
  const Reply again = detail::unpack_texts(packed);
  require(std::ranges::equal(again.elements(), texts, {},
                             [](const Reply& element) { return std::string_view(element.text()); }),
          "strings come back");
  require(detail::unpack_texts(packed.substr(0, packed.size() - 1)).is_error(),
          "a list that is cut short is refused");
}

}  // namespace redgrid::fuzz
