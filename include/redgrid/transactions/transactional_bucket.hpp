#pragma once

#include <optional>
#include <string>
#include <utility>

#include <redgrid/detail/encode.hpp>
#include <redgrid/transactions/transaction_core.hpp>

namespace redgrid {

/// An `RBucket` inside a transaction: what `bucket.in(transaction)` gives. Each method means what
/// it does outside, but a time to live counts from the commit.
template <class T, class View = view::Blocking>
class TransactionalBucket : public detail::Viewable<TransactionalBucket<T, View>,
                                                    detail::transaction::Entries<View, Coder<T>>> {
  using Base = detail::Viewable<TransactionalBucket, detail::transaction::Entries<View, Coder<T>>>;
  template <class R>
  using Return = typename View::template Return<R>;
  using Change = detail::transaction::Change;
  using When = detail::transaction::When;

 public:
  using Base::Base;

  [[nodiscard]] Return<std::optional<T>> get() const {
    return this->look_up({std::string()}, old());
  }
  [[nodiscard]] Return<bool> exists() const {
    return this->look_up({std::string()}, Base::existed);
  }

  /// Does not read the value, and so alone never causes a conflict.
  Return<void> set(const T& value, std::optional<Ttl> ttl = {}) const {
    return this->change(setting(value, When::blindly, ttl), detail::decode::nothing);
  }
  Return<void> set_and_keep_ttl(const T& value) const {
    return this->change({{}, bytes(value), When::blindly, {}, {.kept = true}},
                        detail::decode::nothing);
  }
  Return<bool> set_if_absent(const T& value, std::optional<Ttl> ttl = {}) const {
    return this->change(setting(value, When::absent, ttl), Base::applied);
  }
  Return<bool> set_if_exists(const T& value, std::optional<Ttl> ttl = {}) const {
    return this->change(setting(value, When::present, ttl), Base::applied);
  }
  Return<bool> compare_and_set(const std::optional<T>& expected,
                               const std::optional<T>& next) const {
    Change swap{{}, std::nullopt, expected ? When::equal : When::absent};
    if (expected) swap.expected = bytes(*expected);
    if (next) swap.value = bytes(*next);
    return this->change(std::move(swap), Base::applied);
  }
  Return<std::optional<T>> get_and_set(const T& value, std::optional<Ttl> ttl = {}) const {
    return this->change(setting(value, When::always, ttl), old());
  }

  Return<std::optional<T>> get_and_delete() const {
    return this->change({{}, std::nullopt, When::present}, old());
  }
  Return<bool> del() const {
    return this->change({{}, std::nullopt, When::present}, Base::existed);
  }

 private:
  [[nodiscard]] auto old() const {
    return [coder = this->codecs()](detail::transaction::Outcomes& all) -> std::optional<T> {
      auto& value = all.front().old;
      if (!value) return std::nullopt;
      return coder.decode(std::move(*value));
    };
  }
  [[nodiscard]] std::string bytes(const T& value) const {
    return detail::encode_for(this->scope(), this->codecs(), value);
  }
  [[nodiscard]] Change setting(const T& value, When when, std::optional<Ttl> ttl) const {
    return {{}, bytes(value), when, {}, detail::transaction::limits_of(ttl)};
  }
};

}  // namespace redgrid
