// A reply to a subscriber is refused, or is at most one of a message and a notice.

#include <optional>
#include <string>

#include "executor/channel.hpp"
#include "fuzz/replies.hpp"

namespace redgrid::fuzz {

void check(std::string_view input) {
  for_each_reply(input, [](const Reply& reply) {
    const auto push = attempt(Errc::protocol_error, [&] {
                        return detail::read_push(reply);
                      }).value_or(std::nullopt);
    if (push) {
      const bool by_pattern = push->type == detail::Channel::Type::pattern;
      require(by_pattern == (reply[0].text() == "pmessage"),
              "a message has its subscription's type");
      require(by_pattern || push->channel == push->name, "only a pattern hears other channels");
      require(push->message == reply[by_pattern ? 3 : 2].text(), "a message is passed on whole");
    }
    for (const char* change : {"subscribe", "psubscribe", "sunsubscribe"}) {
      const std::string* channel = detail::noticed_channel(reply, change);
      require(channel == nullptr || (!push && *channel == reply[1].text()),
              "a notice names its channel and is no message");
    }
  });
}

}  // namespace redgrid::fuzz
