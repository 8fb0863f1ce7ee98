#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/locks/fenced_lock.hpp>
#include <redgrid/services/campaign.hpp>
#include <redgrid/services/election_core.hpp>

namespace redgrid {
namespace detail::election {

Pending<Grant> acquire(const Scope& scope, Bid bid);
std::optional<FencedGuard> to_guard(Grant& grant);

}  // namespace detail::election

/// Elects one leader, or a group of them, among all who ask under the same name. The first to ask
/// wins. A leadership is never reentrant.
template <class View>
class BasicLeaderElector
    : public detail::Viewable<BasicLeaderElector<View>, detail::Handle<View, std::string>> {
  static_assert(view::Immediate<View>, "an election cannot be held in a batch");
  using Base = detail::Viewable<BasicLeaderElector, detail::Handle<View, std::string>>;
  using Form = detail::election::Form;
  template <class T>
  using Return = typename View::template Return<T>;

 public:
  using Base::Base;
  /// `node_id` is what others see of this leader; by default the client's id.
  explicit BasicLeaderElector(const Client& client, std::string_view node_id = {})
      : Base(detail::Binding(client), detail::election::node_id(client, node_id)) {}

  /// What others see of this leader.
  [[nodiscard]] const std::string& node_id() const noexcept { return this->settings(); }

  /// Runs `action(const Leadership&)` or `action()` if elected, and then steps down. Gives what it
  /// returns as an optional, which is empty if others lead; for `void`, whether it ran. Throws what
  /// the action throws, and `Errc::lock_lost` if the lease ended first.
  template <class Action>
  auto run_if_leader(std::string_view name, Action action, const ElectionOptions& options = {},
                     std::stop_token stop = {}) const {
    return detail::election::run_job<Form::plain>(this->current_view(), election(name),
                                                  {node_id(), options, std::move(stop)},
                                                  std::move(action));
  }

  /// The same with an `ElectionResult`, which reports a failure or a loss instead of throwing it.
  template <class Action>
  [[nodiscard]] auto run_if_leader_result(std::string_view name, Action action,
                                          const ElectionOptions& options = {},
                                          std::stop_token stop = {}) const {
    return detail::election::run_job<Form::detailed>(this->current_view(), election(name),
                                                     {node_id(), options, std::move(stop)},
                                                     std::move(action));
  }

  /// Leads for as long as the guard lives: for a coroutine that awaits other things meanwhile.
  [[nodiscard]] Return<std::optional<FencedGuard>> try_lead(std::string_view name,
                                                            const ElectionOptions& options = {},
                                                            std::stop_token stop = {}) const {
    return this->deliver(
        detail::election::acquire(election(name), {node_id(), options, std::move(stop)}),
        &detail::election::to_guard);
  }

  /// Stands for election until the campaign ends; `options.wait` does not apply. Each term begins
  /// with `on_elected`, which may work until the term's stop token fires, and ends with
  /// `on_revoked`. Either may be empty.
  Campaign campaign(std::string_view name, TermCallback on_elected, TermCallback on_revoked = {},
                    const ElectionOptions& options = {}) const {
    return {election(name), {node_id(), options, {}}, std::move(on_elected), std::move(on_revoked)};
  }

  /// All who have a seat, the earliest first.
  [[nodiscard]] Return<std::vector<Leader>> leaders(std::string_view name) const {
    return this->deliver(detail::election::leaders(election(name)), &detail::election::to_leaders);
  }
  /// The first of them.
  [[nodiscard]] Return<std::optional<Leader>> leader(std::string_view name) const {
    return this->deliver(detail::election::leaders(election(name)),
                         &detail::election::to_first_leader);
  }

 private:
  [[nodiscard]] detail::Scope election(std::string_view name) const {
    return detail::election::named(this->scope(), name);
  }
};

/// The elector in the blocking view.
using LeaderElector = BasicLeaderElector<view::Blocking>;

}  // namespace redgrid
