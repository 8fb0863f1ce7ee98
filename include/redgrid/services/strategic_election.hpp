#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/services/election_core.hpp>
#include <redgrid/subscription.hpp>

namespace redgrid {

/// Keeps a candidate registered by heartbeats, and its client running.
class [[nodiscard]] Candidacy {
 public:
  /// One that stands for nothing.
  Candidacy() = default;
  explicit Candidacy(Subscription heartbeat) : heartbeat_(std::move(heartbeat)) {}

  /// Queues the withdrawal, as the destructor does. The candidate's history stays.
  void withdraw() noexcept { heartbeat_.unsubscribe(); }

 private:
  Subscription heartbeat_;
};

namespace detail::election {

/// How one node takes part in a strategic election.
struct Rules {
  Rules(const Client& client, ElectionStrategy chosen, Duration length, std::string_view node);
  [[nodiscard]] Bid bid(ElectionOptions options, std::stop_token stop) const;

  std::string node_id;
  Duration round;
  std::shared_ptr<const ElectionStrategy> strategy;
};

Pending<std::unique_ptr<Feed>> enrol(const Scope& scope, std::string node_id,
                                     Candidate::Metadata metadata, std::optional<Lease> lease);
PendingCall candidates(const Scope& scope);
std::vector<Candidate> to_candidates(const Reply& reply);

}  // namespace detail::election

/// An election in which a strategy picks the leader among registered candidates. The first node to
/// ask in a round applies its strategy for all, so a round has one winner.
template <class View>
class BasicStrategicElection
    : public detail::Viewable<BasicStrategicElection<View>,
                              detail::Handle<View, detail::election::Rules>> {
  static_assert(view::Immediate<View>, "an election cannot be held in a batch");
  using Base =
      detail::Viewable<BasicStrategicElection, detail::Handle<View, detail::election::Rules>>;
  using Form = detail::election::Form;
  template <class T>
  using Return = typename View::template Return<T>;

 public:
  using Base::Base;
  /// The winner has the length of a `round` to turn up, and then keeps the seat for at least as
  /// long. `node_id` is this candidate's; by default the client's id.
  BasicStrategicElection(const Client& client, std::string_view name, ElectionStrategy strategy,
                         Duration round, std::string_view node_id = {})
      : Base({client, detail::election::kind, name},
             {client, std::move(strategy), round, node_id}) {}

  /// This candidate's id.
  [[nodiscard]] const std::string& node_id() const noexcept { return this->settings().node_id; }

  /// Makes this node a candidate. If it dies, it is dropped after `lease`, by default
  /// `Config::lock_watchdog_timeout`.
  [[nodiscard]] Return<Candidacy> register_candidate(
      Candidate::Metadata metadata = {}, std::optional<Lease> lease = std::nullopt) const {
    return this->deliver(
        detail::election::enrol(this->scope(), node_id(), std::move(metadata), lease),
        [keep = detail::decode::subscription(this->scope())](auto& heartbeat) {
          return Candidacy(keep(heartbeat));
        });
  }

  /// The live candidates, the earliest to register first.
  [[nodiscard]] Return<std::vector<Candidate>> candidates() const {
    return this->deliver(detail::election::candidates(this->scope()),
                         &detail::election::to_candidates);
  }

  /// As `LeaderElector::run_if_leader`, if this node wins the round. The run goes into its history.
  template <class Action>
  auto run_if_leader(Action action, const ElectionOptions& options = {},
                     std::stop_token stop = {}) const {
    return run<Form::plain>(std::move(action), options, std::move(stop));
  }

  /// The same with an `ElectionResult`.
  template <class Action>
  [[nodiscard]] auto run_if_leader_result(Action action, const ElectionOptions& options = {},
                                          std::stop_token stop = {}) const {
    return run<Form::detailed>(std::move(action), options, std::move(stop));
  }

 private:
  template <Form form, class Action>
  auto run(Action action, const ElectionOptions& options, std::stop_token stop) const {
    return detail::election::run_job<form>(this->current_view(), this->scope(),
                                           this->settings().bid(options, std::move(stop)),
                                           std::move(action));
  }
};

/// The strategic election in the blocking view.
using StrategicElection = BasicStrategicElection<view::Blocking>;

}  // namespace redgrid
