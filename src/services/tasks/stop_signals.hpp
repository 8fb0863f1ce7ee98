#pragma once

#include <deque>
#include <list>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <unordered_set>

#include "executor/subscriber.hpp"

namespace redgrid::detail::tasks {

/// Tells one set of workers which tasks to stop or not to begin. A cancellation that it misses
/// shows when the task's claim is next renewed.
class StopSignals final : Subscriber::Listener {
  struct Running {
    std::string_view tag;
    std::stop_source source;
  };

 public:
  /// The stop token of a running task.
  class Scoped {
   public:
    /// It also fires with `claim_lost`.
    Scoped(StopSignals& signals, std::string_view tag, const std::stop_token& claim_lost);
    Scoped(const Scoped&) = delete;
    Scoped& operator=(const Scoped&) = delete;
    ~Scoped();

    [[nodiscard]] std::stop_token token() const noexcept { return source_.get_token(); }

   private:
    struct Relay {
      std::stop_source source;
      void operator()() { source.request_stop(); }
    };

    StopSignals& signals_;
    std::stop_source source_;
    std::stop_callback<Relay> relay_;
    std::list<Running>::iterator entry_;
  };

  explicit StopSignals(Scope executor);
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  [[nodiscard]] Engine& engine() const noexcept { return engine_of(executor_); }
  /// Whether the task has been cancelled, or all have been told to stop.
  [[nodiscard]] bool stops(std::string_view tag);
  [[nodiscard]] bool cancelled(std::string_view tag);
  /// Never blocks.
  void stop_all();

 private:
  void on_live() override {}
  void on_message(std::string_view channel, const std::string& tag) override;
  void on_failed(const Error& /*cause*/) override {}
  void fire(const Running& task) const;

  Scope executor_;
  Channel channel_;

  std::mutex mutex_;  // guards this group
  bool all_ = false;
  std::list<Running> running_;
  /// The latest tags, for tasks that have been received and not begun.
  std::deque<std::string> history_;
  std::unordered_set<std::string_view> cancelled_;
};

}  // namespace redgrid::detail::tasks
