#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "coordination/intake.hpp"
#include "services/remote/job.hpp"
#include "services/remote/store.hpp"

namespace redgrid::detail::remote {

/// The workers of one registration, and the requests that they have in hand.
///
/// A thread's wake-up costs more than a quick method, so one worker runs the requests that have
/// been taken ahead in turn. If a method stalls, the others are woken, and what none can start goes
/// back to the queue.
class Crew : public std::enable_shared_from_this<Crew> {
 public:
  Crew(Site site, std::vector<Handler> handlers, std::size_t workers);

  [[nodiscard]] const Site& site() const noexcept { return site_; }

  /// How many more requests it wants.
  [[nodiscard]] std::size_t room() const;
  /// Whether it wants any. If not, `supplier` is woken when it does.
  [[nodiscard]] bool has_room(Flow& supplier);
  void accept(std::vector<Queued> requests);

  /// Gives back what has not begun, and asks the running methods to stop.
  void stop();
  /// After `stop`: waits for the other threads' methods, and lets go of the served object.
  void join();

 private:
  struct Methods {
    explicit Methods(std::vector<Handler> all) : handlers(std::move(all)), quick(handlers.size()) {}

    std::vector<Handler> handlers;
    /// Of each handler's last run.
    std::vector<std::atomic<bool>> quick;
  };
  using Lock = std::unique_lock<std::mutex>;

  void work();
  [[nodiscard]] std::shared_ptr<Job> read(const Queued& request, Scope& replies,
                                          std::string& caller) const;
  bool perform(const std::shared_ptr<Job>& job, Methods& methods);
  void review(Instant planned);

  // These need the lock.
  void recruit(Lock& lock);
  void review_by(Instant time);

  Site site_;
  std::size_t workers_;
  WorkerPool pool_;

  mutable std::mutex mutex_;  // guards the rest
  std::shared_ptr<Methods> methods_;
  Intake<Queued> intake_;
  std::vector<std::shared_ptr<Job>> running_;
  /// The workers that are awake or about to be.
  std::size_t awake_ = 0;
  Ref<Flow> idle_supplier_;
  Instant next_review_ = never;
  Instant next_cancellation_check_;
  bool stopped_ = false;
};

}  // namespace redgrid::detail::remote
