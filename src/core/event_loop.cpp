#include "core/event_loop.hpp"

#include <future>
#include <map>
#include <mutex>
#include <shared_mutex>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "core/look_out.hpp"
#include "core/thread.hpp"

namespace redgrid::detail {
namespace {

namespace asio = boost::asio;

thread_local EventLoop* current_loop = nullptr;

}  // namespace

class EventLoop::Impl {
 public:
  void start(EventLoop& loop, std::shared_ptr<void> owner) {
    thread_ = start_thread("redgrid-io", [this, &loop, owner = std::move(owner)] {
      current_loop = &loop;
      run();
      {
        const std::unique_lock lock(posting_);
        stopped_ = true;
      }
      current_loop = nullptr;
      context.restart();
      context.poll();  // what was posted just before
      ended_.set_value();
    });
  }

  void stop(Instant deadline) {
    post([this] {
      std::map<AlarmId, Function<void()>> dropped;
      {
        const std::scoped_lock lock(alarms_mutex_);
        dropped.swap(alarms_);
        stopping_ = true;
      }
      timer_.cancel();
      work_.reset();
    });
    // Only a name lookup, which cannot be interrupted, keeps the thread any longer.
    if (ended_.get_future().wait_until(deadline) == std::future_status::ready) {
      thread_.join();
    } else {
      thread_.detach();
    }
  }

  void post(Function<void()> task) {
    const std::shared_lock lock(posting_);
    if (!stopped_) asio::post(context, std::move(task));
  }

  AlarmId set_alarm(Instant time, Function<void()> task) {
    std::unique_lock lock(alarms_mutex_);
    const AlarmId id{time, ++last_alarm_};
    if (stopping_) return id;
    alarms_.emplace(id, std::move(task));
    if (time < armed_for_) {
      armed_for_ = time;
      lock.unlock();
      post([this] { ring(); });
    }
    return id;
  }

  void cancel_alarm(const AlarmId& id) {
    std::unique_lock lock(alarms_mutex_);
    const auto cancelled = alarms_.extract(id);
    lock.unlock();
  }

  asio::io_context context{1};
  Instant awake_until{};

 private:
  void run() {
    while (context.run_one() != 0) {
      while (awake_until != Instant()) {
        if (context.poll_one() == 0 && !keep_looking(awake_until)) awake_until = {};
      }
    }
  }

  // Runs the due alarms and sets the one real timer for the next.
  void ring() {
    const Instant now = Clock::now();
    std::unique_lock lock(alarms_mutex_);
    while (!alarms_.empty() && alarms_.begin()->first.first <= now) {
      auto due = alarms_.extract(alarms_.begin());
      lock.unlock();
      due.mapped()();
      due = {};
      lock.lock();
    }
    if (alarms_.empty()) {
      armed_for_ = never;
      return;
    }
    armed_for_ = alarms_.begin()->first.first;
    timer_.expires_at(armed_for_);
    timer_.async_wait([this](const boost::system::error_code& cancelled) {
      if (!cancelled) ring();
    });
  }

  asio::executor_work_guard<asio::io_context::executor_type> work_{context.get_executor()};
  asio::steady_timer timer_{context};
  std::thread thread_;
  std::promise<void> ended_;

  std::shared_mutex posting_;
  bool stopped_ = false;

  std::mutex alarms_mutex_;
  std::map<AlarmId, Function<void()>> alarms_;
  std::uint64_t last_alarm_ = 0;
  Instant armed_for_ = never;
  bool stopping_ = false;
};

EventLoop::EventLoop() : impl_(std::make_unique<Impl>()) {}
EventLoop::~EventLoop() = default;

EventLoop* EventLoop::current() noexcept { return current_loop; }
void EventLoop::start(std::shared_ptr<void> owner) { impl_->start(*this, std::move(owner)); }
void EventLoop::stop(Instant deadline) { impl_->stop(deadline); }
void EventLoop::post(Function<void()> task) { impl_->post(std::move(task)); }
void EventLoop::cancel_alarm(const AlarmId& id) { impl_->cancel_alarm(id); }
asio::io_context& EventLoop::context() noexcept { return impl_->context; }

void EventLoop::look_out(bool expecting) noexcept {
  impl_->awake_until = expecting ? Clock::now() + longest_look_out : Instant();
}

EventLoop::AlarmId EventLoop::set_alarm(Instant time, Function<void()> task) {
  return impl_->set_alarm(time, std::move(task));
}

void Timer::fire_by(Instant time) {
  if (time >= never || (alarm_ && alarm_->first <= time)) return;
  cancel();
  alarm_ = loop_.set_alarm(time, [this] {
    alarm_.reset();
    action_();
  });
}

void Timer::cancel() {
  if (alarm_) loop_.cancel_alarm(*alarm_);
  alarm_.reset();
}

}  // namespace redgrid::detail
