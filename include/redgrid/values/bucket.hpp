#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <redgrid/detail/encode.hpp>
#include <redgrid/object.hpp>
#include <redgrid/values/bucket_core.hpp>

namespace redgrid {

/// One value in a Redis string, shared with Java's `RBucket`. A write drops the old expiry, except
/// `set_and_keep_ttl`.
template <class T, class View = view::Blocking>
class RBucket : public detail::Viewable<RBucket<T, View>, Object<View, Coder<T>>> {
  using Base = detail::Viewable<RBucket, Object<View, Coder<T>>>;
  template <class U>
  using Return = typename View::template Return<U>;
  using Content = detail::bucket::Content;

 public:
  using Base::Base;
  RBucket(const Client& client, std::string_view name)
      : RBucket(client, name, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  RBucket(const Client& client, std::string_view name, Coder<T> codec)
      : Base({client, detail::bucket::kind, name}, std::move(codec)) {}

  /// The value.
  [[nodiscard]] Return<std::optional<T>> get() const {
    return this->deliver(this->call(detail::bucket::get), optional_value());
  }

  /// The size of the encoded value in bytes; zero if there is none.
  [[nodiscard]] Return<std::size_t> size() const {
    return this->deliver(this->call(detail::bucket::size), detail::decode::count);
  }

  /// Sets the value, for good or for `ttl`.
  Return<void> set(const T& value, std::optional<Ttl> ttl = {}) const {
    return this->deliver(setting(ttl ? detail::bucket::set_with : detail::bucket::set, value, ttl),
                         detail::decode::nothing);
  }

  /// Sets the value, which expires when the old one would have.
  Return<void> set_and_keep_ttl(const T& value) const {
    return this->deliver(setting(detail::bucket::set_with, value, {}).arg("KEEPTTL"),
                         detail::decode::nothing);
  }

  /// Sets the value if there is none, and returns whether it did.
  Return<bool> set_if_absent(const T& value, std::optional<Ttl> ttl = {}) const {
    return this->deliver(setting(detail::bucket::set_with, value, ttl).arg("NX"),
                         detail::decode::present);
  }

  /// Sets the value if there is one, and returns whether it did.
  Return<bool> set_if_exists(const T& value, std::optional<Ttl> ttl = {}) const {
    return this->deliver(setting(detail::bucket::set_with, value, ttl).arg("XX"),
                         detail::decode::present);
  }

  /// Sets `next` only if the encoded value is that of `expected`, and returns whether it was.
  /// `std::nullopt` expects no value, or deletes it.
  Return<bool> compare_and_set(const std::optional<T>& expected,
                               const std::optional<T>& next) const {
    return this->deliver(
        detail::bucket::compare_and_set(this->scope(), expected ? encoded(*expected) : Content(),
                                        next ? encoded(*next) : Content()),
        detail::decode::flag);
  }

  /// Sets the value and returns the old one. If that cannot be decoded, it is put back.
  Return<std::optional<T>> get_and_set(const T& value, std::optional<Ttl> ttl = {}) const {
    return exchange(encoded(value), ttl);
  }

  /// Deletes the value and returns it. If it cannot be decoded, it is put back.
  Return<std::optional<T>> get_and_delete() const { return exchange({}, {}); }

  /// Returns the value, and makes it expire after `ttl`.
  Return<std::optional<T>> get_and_expire(Ttl ttl) const {
    auto call = this->call(detail::bucket::get_and_expire);
    return this->deliver(detail::bucket::expiring(this->scope(), call, ttl), optional_value());
  }

  /// Returns the value, and removes its expiry.
  Return<std::optional<T>> get_and_clear_expire() const {
    return this->deliver(this->call(detail::bucket::get_and_expire).arg("PERSIST"),
                         optional_value());
  }

 private:
  [[nodiscard]] const Coder<T>& coder() const { return this->settings(); }
  [[nodiscard]] auto optional_value() const { return detail::decode::Optional<T>{coder()}; }

  [[nodiscard]] Content encoded(const T& value) const {
    return detail::encode_for(this->scope(), coder(), value);
  }

  [[nodiscard]] detail::CallBuilder setting(const detail::Command& command, const T& value,
                                            std::optional<Ttl> ttl) const {
    auto call = this->call(command);
    detail::bucket::expiring(this->scope(), call.arg(coder(), value), ttl);
    return call;
  }

  auto exchange(Content next, std::optional<Ttl> ttl) const {
    auto call = detail::bucket::exchange(this->scope(), next, ttl);
    return this->deliver(std::move(call),
                         detail::bucket::Exchanged<T>{this->scope(), coder(), std::move(next)});
  }
};

}  // namespace redgrid
