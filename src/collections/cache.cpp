#include <cstdint>
#include <string_view>
#include <utility>

#include "collections/blob.hpp"
#include "collections/cache_events.hpp"
#include "topics/channel_feed.hpp"

namespace redgrid::detail::cache {

std::int64_t checked_limit(const Scope& scope, std::optional<Milliseconds> limit) {
  if (limit && *limit <= 0ms) {
    throw scope.error(Errc::invalid_argument,
                      "a time to live or idle time must be positive; leave it out for no limit");
  }
  return limit.value_or(0ms).count();
}

Pending<std::unique_ptr<Feed>> subscribe(const Scope& scope, std::string channel, std::size_t parts,
                                         Sweeper::Pin pin, Receiver receiver,
                                         ErrorHandler on_error) {
  auto split = [parts, pin = std::move(pin), receiver = std::move(receiver)](
                   const std::string& /*channel*/, std::string& message) mutable {
    Event event;
    std::string_view rest = message;
    for (std::size_t i = 0; i < parts; ++i) event.at(i) = take_blob(rest);
    receiver(event);
  };
  return topic::subscribe(scope, {Channel::Type::automatic, std::move(channel)}, std::move(split),
                          std::move(on_error));
}

}  // namespace redgrid::detail::cache
