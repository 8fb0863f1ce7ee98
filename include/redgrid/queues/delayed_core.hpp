#pragma once

#include <string_view>

#include <redgrid/detail/handle.hpp>

/// The byte-level core of `RDelayedQueue`. Its scope is the list of members in the order offered;
/// a member is an element behind a header that makes it unique.
namespace redgrid::detail::delayed {

/// Has the client transfer to this queue, and gives the delayed queue that feeds it.
Binding open(const Binding& destination);
void destroy(const Scope& scope);
/// The destination's name.
std::string_view name(const Scope& scope) noexcept;

std::string_view element_of(std::string_view member);

PendingCall offer(const Scope& scope, std::string_view element, Delay delay);
/// Answers with the oldest member and its due time, or nil. Unless it is claimed, it goes back.
PendingCall poll(const Scope& scope);
/// Begins one of the actions of `delayed_find.lua`. Its arguments are elements.
CallBuilder find(const Scope& scope, std::string_view action);

}  // namespace redgrid::detail::delayed
