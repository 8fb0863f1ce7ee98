#pragma once

/// \file
/// Names the key in the error for a value that cannot be decoded.

#include <cstddef>
#include <string_view>
#include <utility>

#include <redgrid/detail/pending.hpp>
#include <redgrid/error.hpp>
#include <redgrid/reply.hpp>

namespace redgrid::detail {

/// A key that is one of a call's own arguments, and so need not be copied. Good while the call's
/// reply is being decoded.
struct SentKey {
  const Operation* call;
  std::size_t argument = 0;
};

/// Throws `error`, with the encoded key in its message if it is a `decode_failed`.
[[noreturn]] void fail_at_key(const Error& error, std::string_view key);
[[noreturn]] void fail_at_key(const Error& error, SentKey key);

/// Returns `decode()`, which decodes the value of `key`.
template <class Key, class Decode>
auto at_key(const Key& key, Decode&& decode) {
  try {
    return decode();
  } catch (const Error& error) {
    fail_at_key(error, key);
  }
}

/// A decoder for a reply that holds the value of `key`.
template <class Key, class Decode>
auto naming_key(Key key, Decode decode) {
  return [key = std::move(key), decode = std::move(decode)](Reply& reply) mutable {
    return at_key(key, [&] { return decode(reply); });
  };
}

}  // namespace redgrid::detail
