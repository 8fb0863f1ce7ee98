#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <redgrid/collections/cache_core.hpp>
#include <redgrid/collections/map_core.hpp>
#include <redgrid/duration.hpp>

namespace redgrid {

/// Which entry a full `RMapCache` gives up.
enum class EvictionMode : std::uint8_t {
  lru,  ///< The least recently used.
  lfu,  ///< The least frequently used.
};

/// What limits the life of a cache entry.
template <class T>
concept EntryLimit = std::same_as<T, Ttl> || std::same_as<T, MaxIdle>;

}  // namespace redgrid

/// The byte-level core of `RMapCache`. A `CallBuilder` still lacks its encoded keys and values.
namespace redgrid::detail::map_cache {

/// An entry's limits.
struct Limits {
  explicit Limits(EntryLimit auto... limits) { (set(limits), ...); }
  void set(Ttl limit) { ttl = limit.length; }
  void set(MaxIdle limit) { max_idle = limit.length; }

  std::optional<std::chrono::milliseconds> ttl;
  std::optional<std::chrono::milliseconds> max_idle;
};

/// The three words of map_cache_change.lua.
struct Change {
  std::string_view condition;
  std::string_view action;
  std::string_view answer;
};

extern const Kind kind;
extern const Command size, clear;

/// Has the sweeper look at the cache soon. Every call below does so itself.
void sweep_soon(const Target& target);

/// Reads one key, in a mode of map_cache_read.lua.
CallBuilder read(const Scope& scope, std::string_view mode);
CallBuilder get_all(const Scope& scope);
/// Goes through the entries, in a mode of map_cache_list.lua.
CallBuilder list(const Scope& scope, std::string_view mode);
/// Sets any number of entries, and answers nothing.
CallBuilder put(const Scope& scope, const Limits& limits);
CallBuilder change(const Scope& scope, const Change& what, const Limits& limits = Limits());
/// As `map::compute`. The limits are for a new entry.
Pending<Reply> compute(const Scope& scope, std::string key, map::Remapping remap,
                       const Limits& limits);
PendingCall bound(const Scope& scope, std::size_t max_size, EvictionMode mode, bool replace);

/// Ends once the subscription to created, updated, removed or expired entries is live.
Pending<std::unique_ptr<Feed>> subscribe(const Scope& scope, std::string_view event,
                                         cache::Receiver receiver, ErrorHandler on_error);

}  // namespace redgrid::detail::map_cache
