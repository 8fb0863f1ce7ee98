#pragma once

#include <atomic>
#include <mutex>
#include <span>
#include <vector>

#include <redgrid/detail/brief_mutex.hpp>

#include "executor/router.hpp"

namespace redgrid::detail {

/// Where a lane's calls wait for the I/O thread. It bounds the backlog, and decides when the calls
/// are worth a write.
class Inbox {
 public:
  /// `pump` is run on the I/O thread, and is to `take` the calls.
  Inbox(Engine& engine, const Router& router, Function<void()> pump);

  // From any thread.

  /// These end what cannot be queued.
  void add(Ref<Call> call);
  void add(std::span<const Ref<Call>> calls);
  void add(Request request);
  /// Whether any new call waits here.
  [[nodiscard]] bool used() const noexcept { return used_; }
  /// How many calls have been taken and are still unanswered.
  [[nodiscard]] std::size_t under_way() const noexcept { return calls_; }
  /// Both together.
  [[nodiscard]] Request::Load backlog();

  // On the I/O thread.

  /// Moves the new calls into the empty `calls`, though only half of them if it `may_halve` and
  /// that pays. Returns the requests that have come from elsewhere.
  [[nodiscard]] std::vector<Request> take(std::vector<Ref<Call>>& calls, bool may_halve);
  void add_load(Request::Load load) noexcept;
  void remove_load(Request::Load load) noexcept;

  /// While a reply is about to come, new calls gather and do not wake the I/O thread. Whoever
  /// begins that must end it within `longest_gathering`.
  void set_gathering(bool gathering) noexcept { gathering_ = gathering; }
  [[nodiscard]] bool gathering() const noexcept { return gathering_; }
  static constexpr auto longest_gathering = 2ms;
  /// Ends it, and has what has gathered pumped.
  void end_gathering();
  /// Refuses all further calls.
  void close();

  /// A long run goes out in parts of this size, so that the server works while the rest is being
  /// written.
  static constexpr std::size_t part_bytes = std::size_t{16} * 1024;

 private:
  void admit(auto calls);
  void schedule(std::unique_lock<BriefMutex>& lock);
  void schedule_at_uncorking(std::unique_lock<BriefMutex>& lock);
  [[nodiscard]] std::size_t first_half() const;

  Engine& engine_;
  const Router& router_;
  Function<void()> pump_;

  BriefMutex mutex_;  // guards this group
  std::vector<Ref<Call>> waiting_;
  std::vector<Request> returned_;
  std::size_t waiting_bytes_ = 0;
  bool scheduled_ = false;
  bool corked_ = false;
  bool closed_ = false;

  std::atomic<bool> used_{false};
  std::atomic<bool> gathering_{false};
  // The backlog past the inbox.
  std::atomic<std::size_t> calls_{0};
  std::atomic<std::size_t> bytes_{0};
};

}  // namespace redgrid::detail
