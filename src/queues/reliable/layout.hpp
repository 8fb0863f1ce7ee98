#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "executor/call.hpp"
#include "executor/subscriber.hpp"

/// Where and how a reliable queue is stored. `reliable_lib.lua` is the server's side of it.
namespace redgrid::detail::reliable {

/// A frame that makes KEYS[1] to KEYS[8] what `reliable_lib.lua` expects.
void add_keys(const Target& queue, CallBuilder& call);
/// The same up to KEYS[2], which is enough to add plain messages.
void add_sending_keys(const Target& queue, CallBuilder& call);
/// The same up to KEYS[4], which is enough to acknowledge.
void add_acknowledging_keys(const Target& queue, CallBuilder& call);
/// Adds the claims and the leases.
void add_claim_keys(const Target& queue, CallBuilder& call);

/// The key that remembers deduplication ids.
std::string seen_key(const Target& queue);
/// All keys but the main one and the dead letters'.
std::vector<std::string> side_keys(const Target& queue);

/// Where waiting consumers are told to look again.
Channel channel_of(const Target& queue);

/// The parts of a stored message.
struct Record {
  /// Throws if the bytes are no record.
  explicit Record(std::string_view bytes);

  std::uint32_t failures = 0;
  std::uint32_t delivery_limit = 0;
  std::uint8_t priority = 0;
  std::string_view id;
  std::string_view payload;
};

/// Releases the messages of a receive's reply that nobody takes.
void restore(const Scope& queue, Reply& received);

/// Describes a script that ends with `return serve_receive(queue)` of `reliable_serve.lua`, so that
/// it can first set `queue.on_dead`. `frame` calls `add_keys`, and may then add keys.
constexpr Command receive_command(const Lua& script, void (*frame)(const Target&, CallBuilder&)) {
  return {.script = &script,
          .effect = Effect::receipted,
          .takes_id = true,
          .takes_publish_verb = true,
          .frame = frame,
          .restore = restore};
}

}  // namespace redgrid::detail::reliable
