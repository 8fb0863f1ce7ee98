#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <redgrid/reply.hpp>

namespace redgrid::detail {

/// Something to subscribe to.
struct Channel {
  enum class Type : std::uint8_t {
    plain,
    sharded,
    /// Sharded wherever Redisson shards its own channels.
    automatic,
    pattern,
  };

  Type type;
  std::string name;

  friend auto operator<=>(const Channel&, const Channel&) = default;
};

/// A published message. It refers to the reply that brought it.
struct Push {
  /// Of the subscription, as is `name`.
  Channel::Type type;
  const std::string& name;
  const std::string& channel;
  const std::string& message;
};

/// Nothing if the reply is not a message. A malformed one is a `protocol_error`.
std::optional<Push> read_push(const Reply& reply);

/// The channel, if the reply is the server's notice of a change such as `subscribe`. Else null.
const std::string* noticed_channel(const Reply& reply, std::string_view change);

}  // namespace redgrid::detail
