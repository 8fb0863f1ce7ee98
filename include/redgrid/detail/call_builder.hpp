#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <redgrid/codec/coder.hpp>
#include <redgrid/detail/pending.hpp>
#include <redgrid/detail/scope.hpp>
#include <redgrid/reply.hpp>

namespace redgrid::detail {

class Call;
/// How a command or script is sent, merged and retried. Each object's source file defines its own.
struct Command;

/// An operation that is one command, and so can join a batch.
class PendingCall : public Pending<Reply> {
 public:
  using Pending::Pending;
  [[nodiscard]] Call& call() const noexcept;
};

/// Passes a `T` through, and converts what only resembles one, such as a `string_view`.
template <class T, class Given>
decltype(auto) as_value(const Given& value) {
  if constexpr (std::is_same_v<Given, T>) {
    return value;
  } else if constexpr (std::is_class_v<T> && std::is_convertible_v<const Given&, T>) {
    // Braces would make a JSON value a list of one.
    return T(value);
  } else {
    return T{value};
  }
}

/// Encodes one call: first its keys, then the arguments that merged calls have in common, then
/// its own. It starts with the scope's key.
class CallBuilder {
 public:
  CallBuilder(const Scope& scope, const Command& command);

  CallBuilder& key(std::string_view key);
  CallBuilder& shared(std::string_view bytes);
  CallBuilder& shared(std::int64_t number);
  CallBuilder& arg(std::string_view bytes);
  CallBuilder& arg(std::int64_t number);

  template <class T>
  CallBuilder& arg(const Coder<T>& coder, const std::type_identity_t<T>& value) {
    std::string_view bytes;
    try {
      bytes = coder.encode(value, scratch_);
    } catch (const Error& error) {
      throw call_.scope().error(error.errc(), error.what());
    }
    return arg(bytes);
  }

  /// One argument for each element of a range.
  template <class T, class Range>
  CallBuilder& args(const Coder<T>& coder, Range&& values) {
    for (auto&& value : values) arg(coder, as_value<T>(value));
    return *this;
  }

  /// Answers without the server if no argument was given, which Redis would refuse.
  CallBuilder& if_no_args(Reply answer);

  [[nodiscard]] PendingCall build() { return std::move(call_); }

 private:
  PendingCall call_;
  std::string scratch_;
};

}  // namespace redgrid::detail
