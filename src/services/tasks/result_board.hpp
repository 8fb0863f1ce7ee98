#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "executor/subscriber.hpp"
#include "services/tasks/result_wait.hpp"

namespace redgrid::detail::tasks {

/// A client's waits for results. An executor's waits share one subscription, whose messages each
/// bring many outcomes, so a `WaitLoop` apiece would cost far more than the tasks. As there, a
/// waiter also looks for itself after each (re)subscription and on a timer.
class ResultBoard final : public Service {
 public:
  explicit ResultBoard(Engine& engine);

  // From any thread.

  /// False if the client is shutting down.
  [[nodiscard]] bool add(ResultWait& wait);
  /// Notes that the wait's task is stored, and says whether the wait must look.
  [[nodiscard]] bool confirm(ResultWait& wait);
  /// Removes a wait. Whoever gets it must end it; null if another has.
  Ref<ResultWait> take(ResultWait& wait);

  void stop() override;
  void close() override;

 private:
  friend Desk;
  using Waits = std::vector<Ref<ResultWait>>;

  Ref<ResultWait> take_locked(ResultWait& wait);

  // On the I/O thread.
  void open(Desk& desk);
  void on_live(Desk& desk);
  void on_message(Desk& desk, const std::string& message);
  void review();
  void line_up(const Waits& waits);
  void look_at_next_part();

  Engine& engine_;
  Subscriber& subscriber_;
  Timer timer_;
  bool closed_ = false;
  /// Waits that must look. They go a part at a time, so that other calls get through.
  std::deque<Ref<ResultWait>> line_;
  bool looking_ = false;

  std::mutex mutex_;  // guards the desks and their waits
  std::map<std::string, std::shared_ptr<Desk>> desks_;
};

}  // namespace redgrid::detail::tasks
