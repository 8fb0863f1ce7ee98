#include "executor/batch_run.hpp"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <span>
#include <utility>

#include "executor/executor.hpp"

namespace redgrid::detail {
namespace {

class BatchRun final : public Operation, CallGroup {
 public:
  BatchRun(Scope scope, std::vector<Ref<Call>> calls, bool atomic)
      : Operation(std::move(scope)), calls_(std::move(calls)), atomic_(atomic) {
    outlast_shutdown();  // it refuses its calls instead, each of which has a future
  }

  void start() override {
    self_ = this;
    join_calls();
    if (atomic_ && !std::ranges::all_of(calls_, runnable)) {
      fail_calls(Errc::cancelled, "not run, because part of its atomic batch was cancelled");
    } else if (const auto members = unanswered(); atomic_ && spans_slots(members)) {
      fail_calls(Errc::invalid_argument,
                 "an atomic batch on a cluster needs its objects in one slot; give the names one "
                 "{hash tag}");
    } else if (!members.empty()) {
      engine().service<Executor>().submit(members);
    }
    member_finished();
  }

  void cancel() override {
    for (const auto& call : calls_) call->cancel();
  }

  std::monostate value;

 private:
  static bool runnable(const Ref<Call>& call) { return !call->settled() || succeeded(call); }
  static bool succeeded(const Ref<Call>& call) { return call->done() && !call->error(); }

  void join_calls() {
    static std::atomic<std::uint64_t> blocks{0};
    const std::uint64_t block = atomic_ ? ++blocks : 0;
    const Instant now = Clock::now();
    Nanoseconds longest{};
    for (const auto& call : calls_) longest = std::max(longest, call->scope().timeout);

    if (engine().stopping()) fail_calls(Errc::shut_down, explain_refusal(Errc::shut_down));
    for (const auto& call : calls_) {
      call->block = block;
      call->master_only = true;
      call->deadline = now + (atomic_ ? longest : call->scope().timeout);
      if (!call->join(*this)) --unfinished_;
    }
  }

  void fail_calls(Errc code, std::string_view cause) {
    for (const auto& call : calls_) call->fail(code, cause);
  }

  /// Leaves out the calls that needed no server, if there are any.
  [[nodiscard]] std::span<const Ref<Call>> unanswered() {
    if (std::ranges::none_of(calls_, succeeded)) return calls_;
    std::ranges::remove_copy_if(calls_, std::back_inserter(rest_), succeeded);
    return rest_;
  }

  [[nodiscard]] bool spans_slots(std::span<const Ref<Call>> calls) const {
    const auto slot = [](const auto& call) { return call->target().slot; };
    return engine().config.mode == Mode::cluster &&
           std::ranges::adjacent_find(calls, std::not_equal_to(), slot) != calls.end();
  }

  void member_finished() noexcept override {
    if (--unfinished_ > 0) return;
    const Ref<BatchRun> self = std::move(self_);
    const auto failed = std::ranges::find_if(calls_, [](const auto& call) {
      return call->error() && code_of(call->error()) != Errc::cancelled;
    });
    const auto first =
        failed != calls_.end() ? failed : std::ranges::find_if_not(calls_, succeeded);
    if (settle()) finish(first != calls_.end() ? (*first)->error() : nullptr);
  }

  // Kept to the end, so that the thread that made them is the one to free them.
  const std::vector<Ref<Call>> calls_;
  std::vector<Ref<Call>> rest_;
  bool atomic_;
  std::atomic<std::size_t> unfinished_{calls_.size() + 1};  // the one is `start` itself
  Ref<BatchRun> self_;
};

}  // namespace

Pending<std::monostate> batch_run(Scope scope, std::vector<Ref<Call>> calls, bool atomic) {
  auto* run = new BatchRun(std::move(scope), std::move(calls), atomic);
  return {run, run->value};
}

}  // namespace redgrid::detail
