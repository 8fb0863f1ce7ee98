#pragma once

#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include <redgrid/codec/codec.hpp>
#include <redgrid/detail/call_builder.hpp>
#include <redgrid/detail/decode.hpp>
#include <redgrid/detail/scope.hpp>
#include <redgrid/duration.hpp>
#include <redgrid/views.hpp>

namespace redgrid {
class Client;
}

namespace redgrid::detail {

/// A client and one of its objects.
struct Binding {
  Binding(const Client& client, const Kind& kind, std::string_view name);
  Binding(std::shared_ptr<Session> owner, Scope object)
      : session(std::move(owner)), scope(std::move(object)) {}
  /// The client itself.
  explicit Binding(const Client& client);

  std::shared_ptr<Session> session;
  Scope scope;
};

/// The codec that the client's objects use by default.
Codec default_codec(const Client& client) noexcept;

/// What every object handle is made of: a binding, a view, and settings such as its codecs.
template <class View, class Settings = std::monostate>
class Handle {
 public:
  Handle(Binding binding, Settings settings, View view = {})
      : binding_(std::move(binding)), settings_(std::move(settings)), view_(view) {}

  /// The object's name, without the client's key prefix.
  [[nodiscard]] std::string_view name() const noexcept { return scope().name(); }

 protected:
  template <class T>
  using Return = typename View::template Return<T>;

  [[nodiscard]] const Binding& binding() const noexcept { return binding_; }
  [[nodiscard]] const Scope& scope() const noexcept { return binding_.scope; }
  [[nodiscard]] const Settings& settings() const noexcept { return settings_; }
  [[nodiscard]] View current_view() const noexcept { return view_; }

  /// Begins a call on the object's key.
  [[nodiscard]] CallBuilder call(const Command& command) const { return {scope(), command}; }

  /// Carries out an operation as the view demands.
  template <class Operation, class Decode>
  auto deliver(Operation&& operation, Decode decode) const {
    if constexpr (std::is_same_v<std::remove_reference_t<Operation>, CallBuilder>) {
      return view_.deliver(operation.build(), std::move(decode));
    } else {
      return view_.deliver(std::forward<Operation>(operation), std::move(decode));
    }
  }

 private:
  friend struct HandleAccess;
  Binding binding_;
  [[no_unique_address]] Settings settings_;
  [[no_unique_address]] View view_;
};

/// Opens a handle to the objects that are built on it.
struct HandleAccess {
  template <class View, class Settings>
  static const Binding& binding(const Handle<View, Settings>& handle) noexcept {
    return handle.binding_;
  }
  template <class View, class Settings>
  static const Settings& settings(const Handle<View, Settings>& handle) noexcept {
    return handle.settings_;
  }
};

/// `Object` with its view replaced.
template <class Object, class View>
struct Reviewed;

template <template <class...> class Object, class... Args, class View>
struct Reviewed<Object<Args...>, View> {
  using Type = Object<std::conditional_t<view::Any<Args>, View, Args>...>;
};

/// Gives the handle `Self` its other views.
template <class Self, class Base>
class Viewable : public Base {
 public:
  using Base::Base;

  /// The same object, with methods that return a `Future`.
  [[nodiscard]] auto async() const { return viewed_as(view::Async()); }

  /// The same object, with methods that add to `batch` and return a `Future`.
  [[nodiscard]] auto in(Batch& batch) const { return viewed_as(view::Batched(batch)); }

  /// The same object inside a transaction, if it can be part of one.
  template <class Unit>
    requires requires(Unit& unit, const Self& self) { unit.join(self); }
  [[nodiscard]] auto in(Unit& transaction) const {
    return transaction.join(static_cast<const Self&>(*this));
  }

  /// The same object, with another limit on each call to the server. Waits keep their own limit.
  [[nodiscard]] Self with_timeout(Duration timeout) const {
    Binding binding = this->binding();
    binding.scope.timeout = timeout.nanoseconds();
    return Self(std::move(binding), this->settings(), this->current_view());
  }

 private:
  template <class View>
  [[nodiscard]] auto viewed_as(View view) const {
    return typename Reviewed<Self, View>::Type(this->binding(), this->settings(), view);
  }
};

}  // namespace redgrid::detail
