#pragma once

#include <cstddef>
#include <memory>
#include <stop_token>
#include <string_view>
#include <type_traits>
#include <utility>

#include <redgrid/client.hpp>
#include <redgrid/detail/handle.hpp>
#include <redgrid/services/remote/interface.hpp>
#include <redgrid/subscription.hpp>

namespace redgrid {
namespace detail::remote {

/// Makes the calls of a proxy.
template <view::Immediate View, bool WantsResult>
struct Caller {
  template <class Result, class... Sent>
  auto call(std::string_view method, std::stop_token stop, const Sent&... arguments) const {
    const Codec codec = destination->codec;
    Invocation invocation{
        method, java_parameters<Sent...>(), {}, WantsResult, view::Synchronous<View>};
    try {
      (invocation.arguments.push_back(remote::encode(codec, arguments)), ...);
    } catch (const Error& error) {
      throw destination->site.queue.error(error.errc(), error.what());
    }
    Pending<Value> pending = remote::invoke(destination, std::move(invocation), std::move(stop));
    const auto decode_result = [codec](Value& result) {
      return remote::decode<std::conditional_t<WantsResult, Result, void>>(codec, result);
    };
    if constexpr (view::Synchronous<View>) {
      remote::run(pending);
      return std::move(pending).take(decode_result);
    } else {
      return View().deliver(std::move(pending), decode_result);
    }
  }

  std::shared_ptr<Session> session;
  std::shared_ptr<const Destination> destination;
};

}  // namespace detail::remote

/// Has the methods of `Interface`, and runs each in whichever process serves it. Every method takes
/// an optional last `std::stop_token`. Cheap to copy, and safe to share between threads.
///
/// A call runs at most once. It fails with `Errc::timeout` if it has not run and never will, with
/// `Errc::outcome_unknown` if it may have, and with `Errc::remote_error` if the method threw.
template <class Interface, class View = view::Blocking, bool WantsResult = true>
class RemoteProxy : public detail::remote::Declaration<Interface>::template Stubs<
                        RemoteProxy<Interface, View, WantsResult>> {
 public:
  /// See `RRemoteService::get`.
  explicit RemoteProxy(detail::remote::Caller<View, WantsResult> caller)
      : caller_(std::move(caller)) {}

  /// The same proxy, with methods that return a `Future`.
  [[nodiscard]] auto async() const {
    return RemoteProxy<Interface, view::Async, WantsResult>({caller_.session, caller_.destination});
  }

  /// The same proxy, with methods that have no result. They end when a worker has taken the call,
  /// or without an ack timeout when it is queued.
  [[nodiscard]] auto fire_and_forget() const {
    return RemoteProxy<Interface, View, false>({caller_.session, caller_.destination});
  }

 private:
  friend detail::remote::Stub;
  detail::remote::Caller<View, WantsResult> caller_;
};

/// Typed calls between processes, of interfaces declared with `REDGRID_REMOTE_INTERFACE`. Under
/// `Codec::jackson` the other side may be Java.
template <class View>
class BasicRemoteService
    : public detail::Viewable<BasicRemoteService<View>, detail::Handle<View, Codec>> {
  using Base = detail::Viewable<BasicRemoteService, detail::Handle<View, Codec>>;
  template <class R>
  using Return = typename View::template Return<R>;

 public:
  using Base::Base;
  /// Calls reach only the servers of a service with the same name.
  explicit BasicRemoteService(const Client& client, std::string_view name = "redisson_rs")
      : BasicRemoteService(client, name, detail::default_codec(client)) {}
  /// Makes its calls in `codec`. A server answers each call in the codec of that call.
  BasicRemoteService(const Client& client, std::string_view name, Codec codec)
      : Base({client, detail::remote::kind, name}, codec) {}

  /// Serves calls of `Interface` with `object`, on up to `workers` threads at once. The end of the
  /// subscription stops the tokens of the running methods, and waits for those methods.
  template <class Interface>
  [[nodiscard]] Return<Subscription> register_service(
      const std::shared_ptr<std::type_identity_t<Interface>>& object, std::size_t workers = 1) const
    requires view::Immediate<View>
  {
    if (!object) throw this->scope().error(Errc::invalid_argument, "the object to serve is null");
    return this->deliver(
        detail::remote::serve(site<Interface>(),
                              detail::remote::Declaration<Interface>::handlers(object), workers),
        detail::decode::subscription(this->scope()));
  }

  /// A proxy for `Interface`, in the same view. Making one needs no network.
  template <class Interface>
  [[nodiscard]] RemoteProxy<Interface, View> get(RemoteOptions options = {}) const
    requires view::Immediate<View>
  {
    auto destination = std::make_shared<const detail::remote::Destination>(
        site<Interface>(), this->settings(), options);
    return RemoteProxy<Interface, View>({this->binding().session, std::move(destination)});
  }

  /// How many calls of `Interface` wait for a worker.
  template <class Interface>
  [[nodiscard]] Return<std::size_t> get_pending_invocations() const {
    return this->deliver(detail::remote::count_waiting(site<Interface>()), detail::decode::count);
  }

 private:
  template <class Interface>
  [[nodiscard]] detail::remote::Site site() const {
    return {this->scope(), detail::remote::Declaration<Interface>::name};
  }
};

/// The remote service in the blocking view.
using RRemoteService = BasicRemoteService<view::Blocking>;

}  // namespace redgrid
