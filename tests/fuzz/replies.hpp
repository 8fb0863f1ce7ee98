#pragma once

#include <string_view>

#include "connection/reply_parser.hpp"
#include "fuzz/target.hpp"

namespace redgrid::fuzz {

/// Gives `action` each reply of a stream, up to the first that the parser refuses.
template <class Action>
void for_each_reply(std::string_view stream, Action action) {
  detail::ReplyParser parser;
  const auto next = [&] { return parser.next(stream); };
  while (const Reply* reply = attempt(Errc::protocol_error, next).value_or(nullptr)) action(*reply);
}

}  // namespace redgrid::fuzz
