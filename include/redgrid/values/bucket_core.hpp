#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <redgrid/detail/call_builder.hpp>
#include <redgrid/duration.hpp>

/// The byte-level core of `RBucket`.
namespace redgrid::detail::bucket {

/// An encoded value, or its absence.
using Content = std::optional<std::string>;

extern const Kind kind;

extern const Command get, size, get_and_expire;
/// Takes the value. `set_with` also takes SET's options.
extern const Command set, set_with;

/// Adds the option that makes the value expire, if there is a `ttl`.
CallBuilder& expiring(const Scope& scope, CallBuilder& call, std::optional<Ttl> ttl);

PendingCall compare_and_set(const Scope& scope, const Content& expected, const Content& next);

/// Answers nil, or the old value and the time that it had left.
PendingCall exchange(const Scope& scope, const Content& next, std::optional<Ttl> ttl);
/// Undoes the `exchange` that wrote `written` and gave `answer`, unless another write has followed.
void put_back(const Scope& scope, const Content& written, const Reply& answer);

/// Decodes the answer of `exchange`. A value that cannot be decoded goes back.
template <class T>
struct Exchanged {
  Scope scope;
  Coder<T> coder;
  Content written;

  std::optional<T> operator()(Reply& answer) const {
    if (answer.is_nil()) return std::nullopt;
    try {
      return coder.decode(std::move(answer[0].text()));
    } catch (const Error&) {
      put_back(scope, written, answer);
      throw;
    }
  }
};

}  // namespace redgrid::detail::bucket
