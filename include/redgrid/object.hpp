#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include <redgrid/client.hpp>
#include <redgrid/detail/handle.hpp>
#include <redgrid/duration.hpp>

namespace redgrid {
namespace detail::object {

PendingCall exists(const Scope& scope);
PendingCall del(const Scope& scope);
PendingCall expire(const Scope& scope, Ttl ttl);
PendingCall expire_at(const Scope& scope, std::chrono::system_clock::time_point time);
PendingCall clear_expire(const Scope& scope);
PendingCall time_to_live(const Scope& scope);
PendingCall rename(const Scope& scope, std::string_view name, bool replace);

}  // namespace detail::object

/// The methods of every object that lives in keys. They cover all of the object's keys.
template <class View, class Settings = std::monostate>
class Object : public detail::Handle<View, Settings> {
 protected:
  template <class T>
  using Return = typename View::template Return<T>;

 public:
  using detail::Handle<View, Settings>::Handle;

  /// Whether the object is stored. Redis does not store an empty collection.
  [[nodiscard]] Return<bool> exists() const {
    return this->deliver(detail::object::exists(this->scope()), detail::decode::flag);
  }

  /// Deletes the object; false if there was none.
  Return<bool> del() const {
    return this->deliver(detail::object::del(this->scope()), detail::decode::flag);
  }

  /// Makes the object expire after `ttl`, which must be positive; false if there is no object.
  Return<bool> expire(Ttl ttl) const {
    return this->deliver(detail::object::expire(this->scope(), ttl), detail::decode::flag);
  }

  /// Makes the object expire at `time` by the server's clock; a past time deletes it.
  Return<bool> expire_at(std::chrono::system_clock::time_point time) const {
    return this->deliver(detail::object::expire_at(this->scope(), time), detail::decode::flag);
  }

  /// Removes the expiry; false if there was none.
  Return<bool> clear_expire() const {
    return this->deliver(detail::object::clear_expire(this->scope()), detail::decode::flag);
  }

  /// The time until the object expires; empty if it never does or is absent.
  [[nodiscard]] Return<std::optional<std::chrono::milliseconds>> remain_time_to_live() const {
    return this->deliver(detail::object::time_to_live(this->scope()), [](const Reply& reply) {
      const std::chrono::milliseconds left(reply.integer());
      return left.count() < 0 ? std::nullopt : std::optional(left);
    });
  }

  /// Moves the object to `name`, replacing what is there. This handle keeps the old name.
  Return<void> rename(std::string_view name) const {
    return this->deliver(detail::object::rename(this->scope(), name, true),
                         detail::decode::nothing);
  }

  /// Moves the object to `name`; false if that name is taken.
  Return<bool> renamenx(std::string_view name) const {
    return this->deliver(detail::object::rename(this->scope(), name, false), detail::decode::flag);
  }
};

}  // namespace redgrid
