#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "core/time.hpp"

namespace redgrid::detail {

/// What the end of one job does to the number that are taken ahead.
enum class Ahead : std::uint8_t { one_more, half, none };

/// The jobs that some workers have taken from a queue in Redis. Not thread-safe.
///
/// A round trip costs more than a quick job. So while jobs are quick it wants more than one for
/// each worker, and those that then have to wait should go back, for others to take.
template <class Job>
class Intake {
 public:
  /// How long a job may wait for a worker before it should go back.
  static constexpr auto longest_wait = 10ms;

  /// It wants from `least_ahead` to `most_ahead` jobs beyond one for each worker.
  Intake(std::size_t workers, std::size_t least_ahead, std::size_t most_ahead)
      : workers_(workers), least_ahead_(least_ahead), most_ahead_(most_ahead) {}

  [[nodiscard]] std::size_t waiting() const noexcept { return waiting_.size(); }
  [[nodiscard]] std::size_t running() const noexcept { return running_; }
  /// The workers that have no job.
  [[nodiscard]] std::size_t idle() const noexcept { return workers_ - running_; }
  /// How many jobs it wants in all, and how many more that is.
  [[nodiscard]] std::size_t capacity() const noexcept { return workers_ + ahead_; }
  [[nodiscard]] std::size_t room() const noexcept {
    return capacity() - std::min(capacity(), running_ + waiting());
  }

  void add(Job job, Instant now) { waiting_.push_back({std::move(job), now}); }

  /// Takes the job that has waited longest. It counts as running until `end`.
  [[nodiscard]] Job begin() {
    Job job = std::move(waiting_.front().job);
    waiting_.pop_front();
    ++running_;
    return job;
  }

  void end(Ahead change) noexcept {
    --running_;
    const std::size_t kept = change == Ahead::half ? ahead_ / 2 : 0;
    ahead_ = std::clamp(change == Ahead::one_more ? ahead_ + 1 : kept, least_ahead_, most_ahead_);
  }

  /// When the first waiting job came. One must be waiting.
  [[nodiscard]] Instant oldest() const noexcept { return waiting_.front().since; }

  /// When the jobs that no worker is free for should go back; `never` if there are none.
  [[nodiscard]] Instant surplus_due() const noexcept {
    return waiting() > idle() ? waiting_[idle()].since + longest_wait : never;
  }

  /// Gives those up, in their order, and stops taking ahead.
  [[nodiscard]] std::vector<Job> shed_surplus() { return shed_from(std::min(idle(), waiting())); }
  /// The same for all that wait.
  [[nodiscard]] std::vector<Job> shed_all() { return shed_from(0); }

 private:
  struct Waiting {
    Job job;
    Instant since;
  };

  std::vector<Job> shed_from(std::size_t first) {
    std::vector<Job> shed;
    shed.reserve(waiting() - first);
    for (std::size_t i = first; i < waiting(); ++i) shed.push_back(std::move(waiting_[i].job));
    while (waiting() > first) waiting_.pop_back();
    ahead_ = least_ahead_;
    return shed;
  }

  const std::size_t workers_;
  const std::size_t least_ahead_;
  const std::size_t most_ahead_;
  std::size_t ahead_ = least_ahead_;
  std::size_t running_ = 0;
  std::deque<Waiting> waiting_;
};

}  // namespace redgrid::detail
