#pragma once

/// \file
/// For code that writes a local cached map's hash by itself, as a transaction's commit does.
/// Keys are encoded.

#include <span>
#include <string>

#include <redgrid/detail/scope.hpp>

namespace redgrid::detail::local_cache {

/// The channel on which the map's caches listen. Publish with `Command::takes_publish_verb`.
std::string channel_of(const Target& map);

/// The message that makes every cache drop these keys. Publish it atomically with the write.
std::string invalidation_of(std::span<const std::string> keys);

/// The key of the update log.
std::string log_of(const Target& map);

/// What `local_announce.lua` logs for these keys; empty unless this client's cache keeps the log.
std::string log_record_of(const Target& map, std::span<const std::string> keys);

/// Drops these keys from this client's cache, if it has one, so that it reads its own write
/// without waiting for the message. Call it once the write has ended, before anyone is told.
void forget(const Scope& map, std::span<const std::string> keys);

}  // namespace redgrid::detail::local_cache
