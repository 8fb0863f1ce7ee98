#pragma once

/// \file
/// What the two kinds of election share.

#include <concepts>
#include <coroutine>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <redgrid/client.hpp>
#include <redgrid/detail/handle.hpp>
#include <redgrid/services/election_strategies.hpp>
#include <redgrid/services/leadership.hpp>

namespace redgrid::detail::election {

/// What one caller asks of an election.
struct Bid {
  Bid(std::string node, const ElectionOptions& given, std::stop_token token)
      : node_id(std::move(node)), options(given), stop(std::move(token)) {}

  std::string node_id;
  ElectionOptions options;
  std::stop_token stop;
  /// If set, only the candidate that it names may take the seat.
  std::shared_ptr<const ElectionStrategy> strategy;
  /// How long that candidate has to do so.
  Duration round;
};

using Action = Function<void(const Leadership&)>;
using Report = ElectionResult<void>;
/// Whether `failed` and `lost` are thrown or reported.
enum class Form { plain, detailed };

extern const Kind kind;
/// The election called `name`, with the timeout of `client`.
Scope named(const Scope& client, std::string_view name);
/// `wanted`, or the client's id if that is empty.
std::string node_id(const Client& client, std::string_view wanted);
Pending<Report> run(const Scope& scope, Bid bid, Action action, Form form);
PendingCall leaders(const Scope& scope);
std::vector<Leader> to_leaders(const Reply& reply);
std::optional<Leader> to_first_leader(const Reply& reply);

/// An action takes the term, or nothing.
template <class Job>
auto perform(Job& job, const Leadership& term) {
  if constexpr (std::is_invocable_v<Job&, const Leadership&>) {
    return std::invoke(job, term);
  } else {
    constexpr bool fits = std::is_invocable_v<Job&>;
    static_assert(fits, "a leader's action takes (const Leadership&) or nothing");
    if constexpr (fits) return std::invoke(job);
  }
}

template <class Job>
using ValueOf = decltype(perform(std::declval<Job&>(), std::declval<const Leadership&>()));

/// What a coroutine returns that does not begin when it is called.
template <class T>
concept LazyCoroutine = requires(typename std::coroutine_traits<T>::promise_type promise) {
  requires !std::same_as<decltype(promise.initial_suspend()), std::suspend_never>;
};

/// Runs `job` if elected, and delivers what it returns in the given form.
template <Form form, class View, class Job>
auto run_job(View view, const Scope& scope, Bid bid, Job job) {
  using T = ValueOf<Job>;
  static_assert(!LazyCoroutine<T>,
                "a leader's action cannot be a lazy coroutine, which would run after the lease is "
                "given up: hold the guard of try_lead while you await it");
  const auto value = std::make_shared<decltype(ElectionResult<T>::value)>();
  Action action = [value, job = std::move(job)](const Leadership& term) mutable {
    if constexpr (std::is_void_v<T>) {
      perform(job, term);
      value->emplace();
    } else {
      value->emplace(perform(job, term));
    }
  };
  return view.deliver(run(scope, std::move(bid), std::move(action), form),
                      [value]([[maybe_unused]] Report& report) {
                        if constexpr (form == Form::detailed) {
                          return ElectionResult<T>{report.outcome, report.token, std::move(*value),
                                                   report.error};
                        } else if constexpr (std::is_void_v<T>) {
                          return value->has_value();
                        } else {
                          return std::move(*value);
                        }
                      });
}

}  // namespace redgrid::detail::election
