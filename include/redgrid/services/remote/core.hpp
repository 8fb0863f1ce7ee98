#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include <redgrid/codec/codec.hpp>
#include <redgrid/detail/call_builder.hpp>
#include <redgrid/detail/function.hpp>
#include <redgrid/duration.hpp>
#include <redgrid/subscription.hpp>

namespace redgrid {

/// How long a remote call waits. Both limits count from the start of the call.
struct RemoteOptions {
  /// For a worker to take the call. Without one, the call stays queued until its result is due.
  std::optional<Duration> ack_timeout = std::chrono::seconds(1);
  /// For the result.
  Duration result_timeout = std::chrono::seconds(30);
};

}  // namespace redgrid

/// The byte-level core of `RRemoteService`.
namespace redgrid::detail::remote {

extern const Kind kind;

/// An encoded argument or result; empty for null and for `void`.
using Value = std::optional<std::string>;

/// The keys of one interface of one service.
struct Site {
  Site(const Scope& service, std::string_view interface_name);

  /// The list of the ids of waiting requests.
  Scope queue;
  /// The hash of those requests.
  std::string requests;
  /// What the keys for acknowledgement and cancellation begin with.
  std::string control;
};

/// Where and how a proxy calls.
struct Destination {
  /// Throws if a timeout is zero.
  Destination(Site where, Codec format, RemoteOptions limits);

  Site site;
  Codec codec;
  RemoteOptions options;
};

/// What a caller asks for.
struct Invocation {
  /// Both views are of constants.
  std::string_view method;
  std::string_view java_parameters;
  std::vector<Value> arguments;
  bool wants_result = true;
  /// Whether it is for `run`.
  bool blocking = false;
};

/// Queues a request, and waits for as much of an answer as it asks for.
Pending<Value> invoke(std::shared_ptr<const Destination> destination, Invocation invocation,
                      std::stop_token stop);
/// Carries out an `invoke` for a blocking caller.
void run(const Pending<Value>& call);

/// A method as a server sees it.
struct Handler {
  /// The method with its arguments in place.
  using Bound = Function<Value(std::stop_token)>;

  std::string_view name;
  std::size_t arity;
  /// Decodes the arguments. Called from many threads at once.
  Function<Bound(Codec, std::vector<Value>&)> bind;
};

/// Runs requests on up to `workers` threads for as long as the feed lives.
Pending<std::unique_ptr<Feed>> serve(Site site, std::vector<Handler> handlers, std::size_t workers);

/// Counts the waiting requests.
PendingCall count_waiting(const Site& site);

}  // namespace redgrid::detail::remote
