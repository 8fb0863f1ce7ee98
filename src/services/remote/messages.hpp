#pragma once

/// \file
/// What callers and servers tell each other. Under `Codec::jackson` the messages are Redisson's;
/// under the other codecs, which Java cannot share, they are a list of binary fields.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <redgrid/services/remote/core.hpp>

#include "core/time.hpp"

namespace redgrid::detail::remote {

/// What the name of a redgrid caller begins with. Such a caller gives up by withdrawing its
/// request, so a server that has taken one need not race it for the ack key.
inline constexpr std::string_view own_caller_prefix = "redgrid:";

/// Where the text of a remote error is cut.
inline constexpr std::size_t longest_error = 2000;

/// The wall clock, which Java's protocol relies on.
inline Milliseconds since_epoch() {
  return std::chrono::floor<Milliseconds>(std::chrono::system_clock::now().time_since_epoch());
}

struct RequestMessage {
  Codec codec = Codec::plain;
  std::string id{};
  /// Names the list for the replies.
  std::string caller{};
  std::string method{};
  /// Written for Java, and never read.
  std::string_view java_parameters{};
  std::vector<Value> arguments{};
  /// By the caller's clock.
  Milliseconds date{};
  /// Each is empty if the caller does not wait for it.
  std::optional<Milliseconds> ack_timeout{};
  std::optional<Milliseconds> result_timeout{};
  /// Why the request could be read only in part, if so.
  std::string defect{};

  [[nodiscard]] bool from_redgrid() const { return caller.starts_with(own_caller_prefix); }
  /// Whether its caller would notice if it were lost.
  [[nodiscard]] bool awaited() const { return ack_timeout || result_timeout; }
  /// Whether the ack is a message. Else it is enough that the request has left the queue.
  [[nodiscard]] bool awaits_ack_message() const {
    return ack_timeout && (codec == Codec::jackson || !result_timeout);
  }
};

struct ReplyMessage {
  enum class Type : std::uint8_t { ack, result, error, cancelled };

  Type type = Type::ack;
  std::string id{};
  /// The result, or the text of the error.
  Value content{};
};

std::string write_request(const RequestMessage& request);
std::string write_reply(Codec codec, const ReplyMessage& reply);

// Each reads either form, and throws `Errc::decode_failed` if it cannot tell whom the message is
// from or for.
RequestMessage read_request(std::string_view bytes);
ReplyMessage read_reply(std::string_view bytes);

/// Redisson's form.
namespace jackson {

std::string write_request(const RequestMessage& request);
std::string write_reply(const ReplyMessage& reply);
/// Fills in what it can, the caller first, before it throws.
void read_request(std::string_view bytes, RequestMessage& request);
ReplyMessage read_reply(std::string_view bytes);

/// A cancellation, which has this form under every codec.
inline constexpr std::string_view cancellation =
    R"({"@class":"org.redisson.remote.RemoteServiceCancelRequest",)"
    R"("mayInterruptIfRunning":true,"sendResponse":false})";
/// Whether a cancellation asks a running method to stop, as one that cannot be read does.
bool interrupts(std::string_view message);

}  // namespace jackson
}  // namespace redgrid::detail::remote
