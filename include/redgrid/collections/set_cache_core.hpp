#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <redgrid/collections/cache_core.hpp>
#include <redgrid/duration.hpp>

/// The byte-level core of `RSetCache`. A `CallBuilder` still lacks its encoded members.
namespace redgrid::detail::set_cache {

extern const Kind kind;
extern const Command clear;

std::string expired_channel(const Target& target);
/// Has the sweeper look at the cache soon. Every call below does so itself.
void sweep_soon(const Target& target);

/// Applies a function of set_cache_lib.lua to one member, and answers with a flag.
CallBuilder on_one(const Scope& scope, std::string_view action, std::optional<Ttl> ttl = {});
/// The same for many members. It answers with a count.
CallBuilder on_many(const Scope& scope, std::string_view action, std::optional<Ttl> ttl = {});
/// Reads in a mode of set_cache_read.lua.
CallBuilder read(const Scope& scope, std::string_view mode);

/// Ends once the subscription to expired members is live.
Pending<std::unique_ptr<Feed>> subscribe(const Scope& scope, cache::Receiver receiver,
                                         ErrorHandler on_error);

}  // namespace redgrid::detail::set_cache
