#pragma once

/// \file
/// An attachment is a setting that travels with a scope, and so reaches every view of a handle and
/// every operation that it begins. It lives in the target's deleter, which can be asked for by
/// type. A sibling has none.

#include <memory>
#include <utility>

#include "core/target.hpp"

namespace redgrid::detail {

template <class T>
struct Attachment {
  void operator()(const Target* target) const noexcept { delete target; }
  T value;
};

/// The same object, with `value` in place of any other attachment.
template <class T>
Scope attach(const Scope& scope, T value) {
  return {{new Target(*scope.target), Attachment<T>{std::move(value)}}, scope.timeout};
}

/// Requires that the scope has a `T` attached.
template <class T>
const T& attached(const Scope& scope) {
  return std::get_deleter<Attachment<T>>(scope.target)->value;
}

}  // namespace redgrid::detail
