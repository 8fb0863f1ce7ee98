#include <atomic>
#include <condition_variable>
#include <latch>
#include <mutex>
#include <thread>
#include <utility>

#include <redgrid/services/campaign.hpp>

#include "services/seat.hpp"

namespace redgrid {
namespace detail::election {
namespace {

void sleep_until(Instant deadline, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, stop, deadline, [] { return false; });
}

}  // namespace

/// One term after another, each a blocking run whose action lasts until it is told to stop.
class Terms {
 public:
  Terms(Scope scope, Bid bid, TermCallback on_elected, TermCallback on_revoked)
      : scope_(std::move(scope)),
        bid_(std::move(bid)),
        on_elected_(std::move(on_elected)),
        on_revoked_(std::move(on_revoked)) {}

  static void begin(const std::shared_ptr<Terms>& terms) {
    start_thread("redgrid-leader", [terms] {
      terms->thread_ = std::this_thread::get_id();
      terms->serve(terms->resigned_.get_token());
      terms->on_elected_ = nullptr;
      terms->on_revoked_ = nullptr;
      terms->ended_.count_down();
    }).detach();
  }

  void resign() {
    if (engine_of(scope_).forked()) return;  // the thread and the seat are the parent's
    resigned_.request_stop();
    if (thread_ != std::this_thread::get_id()) ended_.wait();
  }

  [[nodiscard]] std::optional<Leadership> present() const {
    if (engine_of(scope_).forked()) return std::nullopt;
    const std::scoped_lock lock(mutex_);
    return present_ && present_->held() ? present_ : std::nullopt;
  }

 private:
  void serve(const std::stop_token& resigned) {
    Engine& engine = engine_of(scope_);
    bid_.options.wait = Duration::forever();
    const auto over = [&] { return resigned.stop_requested() || engine.stopping(); };
    while (!over()) {
      std::stop_source term_over;
      const std::stop_callback on_resigning(resigned, [&] { term_over.request_stop(); });
      bid_.stop = term_over.get_token();
      std::exception_ptr failure;
      try {
        const Report report = view::Blocking().deliver(
            run(
                scope_, bid_,
                [&](const Leadership& term) { hold_office(term, term_over, failure); },
                Form::detailed),
            decode::itself);
        if (report.error) std::rethrow_exception(report.error);
      } catch (...) {
        if (over()) return;
        const Error error = failure ? as_error(failure) : current_error();
        engine.log(LogLevel::warning, scope_.error(error.errc(), error.what()).what());
        sleep_until(deadline_after(engine.config.recheck_interval), resigned);
      }
    }
  }

  void hold_office(const Leadership& term, const std::stop_source& term_over,
                   std::exception_ptr& failure) {
    set_present(term);
    try {
      if (on_elected_) on_elected_(term);
      sleep_until(never, term.stop_token());
    } catch (...) {
      failure = std::current_exception();
      term_over.request_stop();  // `on_revoked` may wait for work that watches the token
    }
    set_present(std::nullopt);
    if (on_revoked_) on_revoked_(term);
    if (failure) std::rethrow_exception(failure);
  }

  void set_present(std::optional<Leadership> term) {
    const std::scoped_lock lock(mutex_);
    present_ = std::move(term);
  }

  Scope scope_;
  Bid bid_;
  TermCallback on_elected_;
  TermCallback on_revoked_;
  std::stop_source resigned_;
  std::atomic<std::thread::id> thread_;
  std::latch ended_{1};
  mutable std::mutex mutex_;
  std::optional<Leadership> present_;
};

}  // namespace detail::election

Campaign::Campaign(const detail::Scope& scope, detail::election::Bid bid, TermCallback on_elected,
                   TermCallback on_revoked)
    : session_(scope.session()) {
  detail::election::check_bid(scope, bid);
  if (const auto refusal = detail::engine_of(scope).refusal()) {
    throw scope.error(*refusal, detail::explain_refusal(*refusal));
  }
  terms_ = std::make_shared<detail::election::Terms>(scope, std::move(bid), std::move(on_elected),
                                                     std::move(on_revoked));
  detail::election::Terms::begin(terms_);
}

std::optional<Leadership> Campaign::leadership() const {
  return terms_ ? terms_->present() : std::nullopt;
}

void Campaign::resign() noexcept {
  if (terms_) terms_->resign();
}

}  // namespace redgrid
