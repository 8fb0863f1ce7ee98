#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include <redgrid/object.hpp>
#include <redgrid/values/bucket_core.hpp>

namespace redgrid {
namespace detail::atomic {

extern const Kind long_kind, double_kind;

/// A number as it is stored. Throws if it is not finite.
std::string text(const Scope& scope, std::int64_t number);
std::string text(const Scope& scope, double number);

PendingCall add(const Scope& scope, std::int64_t amount);
PendingCall add(const Scope& scope, double amount);

template <class Number>
struct Addition {
  Number before;
  Number after;
};

/// Decodes the answer of `add`.
Addition<std::int64_t> addition(Reply& answer, std::int64_t amount);
Addition<double> addition(Reply& answer, double amount);

PendingCall compare_and_set(const Scope& scope, std::int64_t expected, std::int64_t next);
PendingCall compare_and_set(const Scope& scope, double expected, double next);

}  // namespace detail::atomic

/// A number in a Redis string, as decimal text whatever the codec. An absent one is zero.
template <class Number, class View>
class BasicAtomic : public detail::Viewable<BasicAtomic<Number, View>, Object<View>> {
  using Base = detail::Viewable<BasicAtomic, Object<View>>;
  template <class T>
  using Return = typename View::template Return<T>;
  using Addition = detail::atomic::Addition<Number>;

 public:
  using Base::Base;
  BasicAtomic(const Client& client, std::string_view name)
      : Base(
            {client,
             std::integral<Number> ? detail::atomic::long_kind : detail::atomic::double_kind, name},
            {}) {}

  /// The number.
  [[nodiscard]] Return<Number> get() const {
    return this->deliver(this->call(detail::bucket::get), [](Reply& reply) {
      return detail::decode::Optional<Number>{Codec::plain}(reply).value_or(0);
    });
  }

  /// Sets the number, and drops its expiry.
  Return<void> set(Number value) const {
    return this->deliver(this->call(detail::bucket::set).arg(text(value)), detail::decode::nothing);
  }

  /// Sets the number, and returns the old one.
  Return<Number> get_and_set(Number value) const { return exchange(text(value)); }
  /// Deletes the number, and returns it.
  Return<Number> get_and_delete() const { return exchange({}); }

  /// Sets `next` only if the number is `expected`, and returns whether it was.
  Return<bool> compare_and_set(Number expected, Number next) const {
    return this->deliver(detail::atomic::compare_and_set(this->scope(), expected, next),
                         detail::decode::flag);
  }

  /// Adds, and returns the sum. An integer that would overflow is left as it is, with
  /// `Errc::invalid_argument`.
  Return<Number> add_and_get(Number amount) const { return add(amount, &Addition::after); }
  Return<Number> increment_and_get() const { return add_and_get(1); }
  Return<Number> decrement_and_get() const { return add_and_get(-1); }

  /// Adds, and returns the old number.
  Return<Number> get_and_add(Number amount) const { return add(amount, &Addition::before); }
  Return<Number> get_and_increment() const { return get_and_add(1); }
  Return<Number> get_and_decrement() const { return get_and_add(-1); }

 private:
  [[nodiscard]] std::string text(Number value) const {
    return detail::atomic::text(this->scope(), value);
  }

  auto add(Number amount, Number Addition::* wanted) const {
    return this->deliver(detail::atomic::add(this->scope(), amount),
                         [amount, wanted](Reply& answer) -> Number {
                           return detail::atomic::addition(answer, amount).*wanted;
                         });
  }

  auto exchange(const detail::bucket::Content& next) const {
    return this->deliver(
        detail::bucket::exchange(this->scope(), next, {}),
        [old = detail::bucket::Exchanged<Number>{this->scope(), Codec::plain, next}](
            Reply& answer) { return old(answer).value_or(0); });
  }
};

/// A 64-bit counter, shared with Java's `RAtomicLong`.
using RAtomicLong = BasicAtomic<std::int64_t, view::Blocking>;
/// A finite floating-point number, shared with Java's `RAtomicDouble`.
using RAtomicDouble = BasicAtomic<double, view::Blocking>;

}  // namespace redgrid
