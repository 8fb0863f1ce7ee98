#include "executor/channel.hpp"

#include <cstddef>

namespace redgrid::detail {
namespace {

// Whether a reply is `[word, text, ...]` with at least `size` elements.
bool is_notice(const Reply& reply, std::string_view word, std::size_t size) {
  return reply.is_list() && reply.elements().size() >= size && reply[0].is_text() &&
         reply[0].text() == word && reply[1].is_text();
}

}  // namespace

std::optional<Push> read_push(const Reply& reply) {
  const auto push = [&](Channel::Type type, std::size_t message) {
    return Push{type, reply[1].text(), reply[message - 1].text(), reply[message].text()};
  };
  if (is_notice(reply, "message", 3)) return push(Channel::Type::plain, 2);
  if (is_notice(reply, "smessage", 3)) return push(Channel::Type::sharded, 2);
  if (is_notice(reply, "pmessage", 4)) return push(Channel::Type::pattern, 3);
  return std::nullopt;
}

const std::string* noticed_channel(const Reply& reply, std::string_view change) {
  return is_notice(reply, change, 3) ? &reply[1].text() : nullptr;
}

}  // namespace redgrid::detail
