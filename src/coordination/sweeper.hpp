#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "executor/call.hpp"

namespace redgrid::detail {

/// How one kind of object deals with what has expired or fallen due.
struct Sweep {
  /// Does a bounded slice of the work. It answers with the milliseconds until there is more,
  /// which is zero if some is left, or with nil if none is in sight.
  const Command* slice;
  /// The least pause after a slice that left nothing, so that close deadlines share a slice.
  Milliseconds rest{};
};

/// Sweeps all of a client's objects, on one timer. It looks at an object soon after each use,
/// then at the object's next deadline, and forgets it once it has none.
class Sweeper final : public Service {
 public:
  /// Keeps an object in sight for as long as a copy exists.
  using Pin = std::shared_ptr<void>;
  /// Makes a slice that needs more than the object's name. It answers as a `Sweep`'s does.
  using Slicer = std::function<Pending<Reply>()>;

  explicit Sweeper(Engine& engine);

  // From any thread. An object has one `Sweep`, which must be static.

  /// Notes that the object is in use, and looks at it no later than `within` from now.
  void notice(const Target& target, const Sweep& sweep, Nanoseconds within = soon);
  /// Looks at the object twice a second, and so finds the deadlines that other clients set.
  [[nodiscard]] Pin pin(const Target& target, const Sweep& sweep);

  /// Like `pin`, for an object that announces its deadlines: it is looked at now, on `hasten`, and
  /// at each re-check. `slicer` replaces any earlier one.
  [[nodiscard]] Pin adopt(const Target& target, Slicer slicer);
  /// Looks at the object now, if it is in sight.
  void hasten(const std::string& key);
  /// Begins no further slice of an adopted object.
  void dismiss(const std::string& key);

  void close() override;

 private:
  static constexpr Nanoseconds soon = 250ms;

  struct Watch;
  using Entry = std::pair<const std::string, Watch>;
  using Schedule = std::multimap<Instant, Entry*>;
  struct Watch {
    const Kind* kind = nullptr;
    /// An adopted object has a slicer instead, and a dismissed one neither.
    const Sweep* sweep = nullptr;
    std::shared_ptr<const Slicer> slicer;
    Instant used{};
    /// When to look next. During a slice, what has been asked for since it began.
    Instant due = never;
    /// Empty during a slice.
    std::optional<Schedule::iterator> appointment;
    std::weak_ptr<void> pin;
  };

  Watch& watch(const Target& target, const Sweep* sweep, Nanoseconds within);
  void look_by(Entry& entry, Instant due, bool is_new);
  static Pin pin_of(Watch& watched);
  void make_room();
  void schedule(Entry& entry, Instant time);
  void run();
  void start_slice(Entry& entry, Pending<Reply> slice);
  void on_swept(Entry& entry, const Pending<Reply>& slice, Instant began);

  Engine& engine_;
  Timer timer_;

  std::mutex mutex_;  // guards this group
  std::unordered_map<std::string, Watch> watches_;
  Schedule schedule_;
  std::size_t slices_under_way_ = 0;
  bool overflow_logged_ = false;
};

}  // namespace redgrid::detail
