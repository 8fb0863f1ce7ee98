#include "executor/batch_run.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "executor/executor.hpp"

namespace redgrid::detail {
namespace {

class BatchRun final : public CallGroup {
 public:
  BatchRun(Scope scope, std::vector<Ref<Call>> calls, bool atomic)
      : CallGroup(std::move(scope)), calls_(std::move(calls)), atomic_(atomic) {
    outlast_shutdown();  // it refuses its calls instead, each of which has a future
  }

  void start() override {
    const Instant now = Clock::now();
    Nanoseconds longest{};
    for (const auto& call : calls_) longest = std::max(longest, call->scope().timeout);

    std::vector<Ref<Call>> members;
    members.reserve(calls_.size());
    const bool refused = engine().stopping();
    for (const auto& call : calls_) {
      call->hold_back(false);
      if (refused) call->fail(Errc::shut_down, explain_refusal(Errc::shut_down));
      call->master_only = true;
      call->deadline = now + (atomic_ ? longest : call->scope().timeout);
      ++unfinished_;
      if (call->join(*this)) {
        members.push_back(call);
      } else {
        --unfinished_;
      }
    }
    if (atomic_ && !std::ranges::all_of(calls_, [](auto& call) { return runnable(*call); })) {
      for (const auto& call : members) {
        call->fail(Errc::cancelled, "not run, because part of its atomic batch was cancelled");
      }
    } else if (atomic_ && spans_slots(members)) {
      for (const auto& call : members) {
        call->fail(Errc::invalid_argument,
                   "an atomic batch on a cluster needs its objects in one slot; give the names one "
                   "{hash tag}");
      }
    } else if (!members.empty()) {
      engine().service<Executor>().submit(members);
    }
    member_finished();
  }

  void cancel() override {
    std::unique_lock lock(mutex_);
    const std::vector<Ref<Call>> calls = calls_;
    lock.unlock();
    for (const auto& call : calls) call->cancel();
  }

  [[nodiscard]] bool atomic() const noexcept override { return atomic_; }

  void member_finished() noexcept override {
    if (--unfinished_ > 0) return;
    std::unique_lock lock(mutex_);
    const std::vector<Ref<Call>> calls = std::exchange(calls_, {});
    lock.unlock();
    const auto failed = std::ranges::find_if(calls, [](const auto& call) {
      return call->error() && code_of(call->error()) != Errc::cancelled;
    });
    const auto cancelled = std::ranges::find_if(calls, [](auto& call) { return !runnable(*call); });
    const auto first = failed != calls.end() ? failed : cancelled;
    if (settle()) finish(first != calls.end() ? (*first)->error() : nullptr);
  }

  std::monostate value;

 private:
  static bool runnable(const Call& call) { return !call.done() || !call.error(); }

  [[nodiscard]] bool spans_slots(const std::vector<Ref<Call>>& calls) const {
    const auto slot = [](const auto& call) { return call->target().slot; };
    return engine().config.mode == Mode::cluster &&
           std::ranges::adjacent_find(calls, std::not_equal_to(), slot) != calls.end();
  }

  std::mutex mutex_;
  std::vector<Ref<Call>> calls_;
  bool atomic_;
  std::atomic<std::size_t> unfinished_{1};  // the one is `start` itself
};

}  // namespace

Pending<std::monostate> batch_run(Scope scope, std::vector<Ref<Call>> calls, bool atomic) {
  auto* run = new BatchRun(std::move(scope), std::move(calls), atomic);
  return {run, run->value};
}

}  // namespace redgrid::detail
