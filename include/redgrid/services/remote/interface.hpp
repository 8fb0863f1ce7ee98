#pragma once

/// \file
/// The declaration of a remote interface, which callers and servers share.

#include <cstddef>
#include <memory>
#include <stop_token>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <redgrid/services/remote/values.hpp>

/// Makes the listed member functions of `Type` callable through `RRemoteService`. Write it once,
/// outside any namespace, in the header that defines `Type`. `Name` identifies the interface among
/// processes; for Java it is the interface's full name.
///
///     struct Greeter {
///       virtual ~Greeter() = default;
///       virtual std::string greet(const std::string& name) = 0;
///       virtual void rebuild(int depth, std::stop_token stop) = 0;
///     };
///     REDGRID_REMOTE_INTERFACE(Greeter, "com.example.Greeter", greet, rebuild);
///
/// A last parameter of type `std::stop_token` is not sent: it tells the method of a cancellation.
#define REDGRID_REMOTE_INTERFACE(Type, Name, ...)                                          \
  template <>                                                                              \
  struct redgrid::detail::remote::Declaration<Type> {                                      \
    using Interface = Type;                                                                \
    static constexpr std::string_view name = Name;                                         \
    REDGRID_DETAIL_EACH(REDGRID_DETAIL_STUB, __VA_ARGS__)                                  \
    template <class Proxy>                                                                 \
    struct Stubs : REDGRID_DETAIL_EACH(REDGRID_DETAIL_STUB_BASE, __VA_ARGS__) LastStub {}; \
    template <class Object>                                                                \
    static std::vector<Handler> handlers(const std::shared_ptr<Object>& object) {          \
      std::vector<Handler> all;                                                            \
      REDGRID_DETAIL_EACH(REDGRID_DETAIL_HANDLER, __VA_ARGS__)                             \
      return all;                                                                          \
    }                                                                                      \
  }

// A stub spells out its parameters, so that a wrong call gets the compiler's everyday message.
// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are names
#define REDGRID_DETAIL_STUB(method)                                                            \
  using method##_signature = Signature<decltype(&Interface::method)>;                          \
  static_assert(                                                                               \
      std::string_view(#method) != "async" && std::string_view(#method) != "fire_and_forget",  \
      "a remote method cannot be called async or fire_and_forget, as a proxy is");             \
  template <class Proxy, class = method##_signature::Sent>                                     \
  struct method##_stub;                                                                        \
  template <class Proxy, class... Sent>                                                        \
  struct method##_stub<Proxy, std::tuple<Sent...>> {                                           \
    auto method(const Sent&... arguments, std::stop_token stop_token = {}) const {             \
      return Stub::call<method##_signature::Result>(static_cast<const Proxy&>(*this), #method, \
                                                    std::move(stop_token), arguments...);      \
    }                                                                                          \
  };
#define REDGRID_DETAIL_STUB_BASE(method) method##_stub<Proxy>,
#define REDGRID_DETAIL_HANDLER(method) \
  all.push_back(make_handler(#method, object, &Object::method));
// NOLINTEND(bugprone-macro-parentheses)

// Applies a macro to each of up to 256 arguments: every rescan does one more.
#define REDGRID_DETAIL_EACH(macro, ...) \
  __VA_OPT__(REDGRID_DETAIL_SCAN256(REDGRID_DETAIL_NEXT(macro, __VA_ARGS__)))
#define REDGRID_DETAIL_NEXT(macro, first, ...) \
  macro(first) __VA_OPT__(REDGRID_DETAIL_AGAIN REDGRID_DETAIL_PARENTHESES(macro, __VA_ARGS__))
#define REDGRID_DETAIL_AGAIN() REDGRID_DETAIL_NEXT
#define REDGRID_DETAIL_PARENTHESES ()
#define REDGRID_DETAIL_SCAN256(...) \
  REDGRID_DETAIL_SCAN64(            \
      REDGRID_DETAIL_SCAN64(REDGRID_DETAIL_SCAN64(REDGRID_DETAIL_SCAN64(__VA_ARGS__))))
#define REDGRID_DETAIL_SCAN64(...) \
  REDGRID_DETAIL_SCAN16(           \
      REDGRID_DETAIL_SCAN16(REDGRID_DETAIL_SCAN16(REDGRID_DETAIL_SCAN16(__VA_ARGS__))))
#define REDGRID_DETAIL_SCAN16(...) \
  REDGRID_DETAIL_SCAN4(            \
      REDGRID_DETAIL_SCAN4(REDGRID_DETAIL_SCAN4(REDGRID_DETAIL_SCAN4(__VA_ARGS__))))
#define REDGRID_DETAIL_SCAN4(...) \
  REDGRID_DETAIL_SCAN(REDGRID_DETAIL_SCAN(REDGRID_DETAIL_SCAN(REDGRID_DETAIL_SCAN(__VA_ARGS__))))
#define REDGRID_DETAIL_SCAN(...) __VA_ARGS__

namespace redgrid::detail::remote {

/// Specialised by `REDGRID_REMOTE_INTERFACE`.
template <class Interface>
struct Declaration {
  static_assert(!std::is_same_v<Interface, Interface>,
                "this is no remote interface: declare it with REDGRID_REMOTE_INTERFACE");
};

/// Ends the list of a proxy's base classes.
struct LastStub {};

/// Gives the stubs their proxy's way to call.
struct Stub {
  template <class Result, class Proxy, class... Sent>
  static auto call(const Proxy& proxy, std::string_view method, std::stop_token stop,
                   const Sent&... arguments) {
    return proxy.caller_.template call<Result>(method, std::move(stop), arguments...);
  }
};

template <class T>
concept Borrowed = std::is_pointer_v<std::remove_cvref_t<T>> ||
                   std::is_same_v<std::remove_cvref_t<T>, std::string_view>;

template <class T>
concept Writable = std::is_lvalue_reference_v<T> && !std::is_const_v<std::remove_reference_t<T>>;

/// What travels in a call of a method of this shape.
template <class Returned, class... Parameters>
class Shape {
  using All = std::tuple<std::remove_cvref_t<Parameters>...>;
  using Last = std::tuple_element_t<sizeof...(Parameters),
                                    std::tuple<void, std::remove_cvref_t<Parameters>...>>;

  template <std::size_t... Index>
  static std::tuple<std::tuple_element_t<Index, All>...> pick(std::index_sequence<Index...>);

 public:
  static constexpr bool stoppable = std::is_same_v<Last, std::stop_token>;
  static constexpr std::size_t arity = sizeof...(Parameters) - (stoppable ? 1 : 0);
  using Result = std::remove_cvref_t<Returned>;
  using Sent = decltype(pick(std::make_index_sequence<arity>()));

  static_assert(!(Borrowed<Returned> || ... || Borrowed<Parameters>),
                "a remote method takes and returns values, not pointers or views");
  static_assert(!(Writable<Parameters> || ...),
                "a remote method cannot change its caller's variable: take a value or a const "
                "reference, and return the result");
  static_assert((std::is_same_v<std::remove_cvref_t<Parameters>, std::stop_token> + ... + 0) ==
                    (stoppable ? 1 : 0),
                "a remote method's std::stop_token must be its last parameter");
};

template <class Member>
struct Signature : Shape<void> {
  static_assert(!std::is_same_v<Member, Member>,
                "REDGRID_REMOTE_INTERFACE lists only non-static member functions");
};
template <class Class, class Returned, class... Parameters, bool Noexcept>
struct Signature<Returned (Class::*)(Parameters...) noexcept(Noexcept)>
    : Shape<Returned, Parameters...> {};
template <class Class, class Returned, class... Parameters, bool Noexcept>
struct Signature<Returned (Class::*)(Parameters...) const noexcept(Noexcept)>
    : Shape<Returned, Parameters...> {};

template <class Sent, std::size_t... Index>
Sent decode_arguments([[maybe_unused]] Codec codec, [[maybe_unused]] std::vector<Value>& values,
                      std::index_sequence<Index...> /*indexes*/) {
  return Sent{remote::decode<std::tuple_element_t<Index, Sent>>(codec, values[Index])...};
}

template <class Object, class Member>
Handler make_handler(std::string_view name, std::shared_ptr<Object> object, Member member) {
  using Method = Signature<Member>;
  auto bind = [object = std::move(object), member](Codec codec, std::vector<Value>& values) {
    return [target = object.get(), member, codec,
            sent = decode_arguments<typename Method::Sent>(
                codec, values, std::make_index_sequence<Method::arity>())](
               [[maybe_unused]] std::stop_token stop) mutable -> Value {
      const auto call = [&](auto&... arguments) {
        if constexpr (Method::stoppable) {
          return (target->*member)(std::move(arguments)..., std::move(stop));
        } else {
          return (target->*member)(std::move(arguments)...);
        }
      };
      if constexpr (std::is_void_v<typename Method::Result>) {
        static_cast<void>(codec);
        std::apply(call, sent);
        return std::nullopt;
      } else {
        return remote::encode(codec, std::apply(call, sent));
      }
    };
  };
  return {name, Method::arity, std::move(bind)};
}

}  // namespace redgrid::detail::remote
