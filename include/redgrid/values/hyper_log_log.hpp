#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <utility>

#include <redgrid/object.hpp>
#include <redgrid/values/sibling.hpp>

namespace redgrid {
namespace detail::hyper_log_log {

extern const Kind kind;
extern const Command add, count, merge;

}  // namespace detail::hyper_log_log

/// Estimates the number of distinct values in 12 KB, with a standard error of 0.81%. Shared with
/// Java's `RHyperLogLog`. Values match by their encoded bytes.
template <class T, class View = view::Blocking>
class RHyperLogLog : public detail::Viewable<RHyperLogLog<T, View>, Object<View, Coder<T>>> {
  using Base = detail::Viewable<RHyperLogLog, Object<View, Coder<T>>>;
  template <class U>
  using Return = typename View::template Return<U>;

 public:
  using Base::Base;
  RHyperLogLog(const Client& client, std::string_view name)
      : RHyperLogLog(client, name, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  RHyperLogLog(const Client& client, std::string_view name, Coder<T> codec)
      : Base({client, detail::hyper_log_log::kind, name}, std::move(codec)) {}

  /// Notes a value, and returns whether the estimate may have changed.
  Return<bool> add(const T& value) const {
    return this->deliver(this->call(detail::hyper_log_log::add).arg(this->settings(), value),
                         detail::decode::flag);
  }

  /// The same for a range of values, in one step.
  template <class Values = std::initializer_list<T>>
  Return<bool> add_all(Values&& values) const {
    return this->deliver(
        this->call(detail::hyper_log_log::add).args(this->settings(), values).if_no_args(Reply(0)),
        detail::decode::flag);
  }

  /// The estimate.
  [[nodiscard]] Return<std::size_t> count() const { return count_with({}); }

  /// The estimate for the union with the logs of these names.
  template <class Names = std::initializer_list<std::string_view>>
  [[nodiscard]] Return<std::size_t> count_with(Names&& names) const {
    return this->deliver(call_with(detail::hyper_log_log::count, names), detail::decode::count);
  }

  /// Takes in the values of the logs of these names.
  template <class Names = std::initializer_list<std::string_view>>
  Return<void> merge_with(Names&& names) const {
    return this->deliver(call_with(detail::hyper_log_log::merge, names), detail::decode::nothing);
  }

 private:
  [[nodiscard]] detail::CallBuilder call_with(const detail::Command& command, auto& names) const {
    auto call = this->call(command);
    for (auto&& name : names) call.arg(detail::sibling_key(this->scope(), name));
    return call;
  }
};

}  // namespace redgrid
