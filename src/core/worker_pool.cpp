#include "core/worker_pool.hpp"

#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <system_error>
#include <utility>

#include <redgrid/detail/pending.hpp>

#include "core/thread.hpp"

namespace redgrid::detail {

class WorkerPool::State : public std::enable_shared_from_this<State> {
 public:
  State(const char* name, std::size_t max_threads) : name_(name), max_threads_(max_threads) {
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked_signals_);
  }

  void post(Function<void()> task) {
    std::unique_lock lock(mutex_);
    tasks_.push_back(std::move(task));
    recruit(lock);
  }

  void close(Instant deadline) {
    std::unique_lock lock(mutex_);
    closed_ = true;
    work_.notify_all();
    const std::size_t own = current == this ? 1 : 0;
    ended_.wait_until(lock, deadline, [&] { return threads_ == own; });
  }

 private:
  static constexpr auto keep_idle = 10s;
  static inline thread_local const State* current = nullptr;

  // While tasks wait, one worker is on its way to them. More would only find them done.
  void recruit(std::unique_lock<std::mutex>& lock) {
    if (tasks_.empty() || recruiting_) return;
    if (idle_ > 0) {
      recruiting_ = true;
      lock.unlock();
      // Woken at once, a worker that shares a core with the I/O thread would switch for each task.
      after_round([self = shared_from_this()] { self->work_.notify_one(); });
    } else if (threads_ < max_threads_) {
      try {
        start_thread(name_, [self = shared_from_this()] { self->serve(); }).detach();
      } catch (const std::system_error&) {
        return;  // The system has no thread to give; the next post or a busy worker goes on.
      }
      recruiting_ = true;
      ++threads_;
    }
  }

  void serve() {
    current = this;
    pthread_sigmask(SIG_SETMASK, &blocked_signals_, nullptr);
    std::unique_lock lock(mutex_);
    recruiting_ = false;
    while (await_task(lock)) {
      Function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      recruit(lock);
      if (lock) lock.unlock();
      task();
      task = {};
      lock.lock();
    }
    --threads_;
    ended_.notify_all();
  }

  bool await_task(std::unique_lock<std::mutex>& lock) {
    bool patient = true;
    while (tasks_.empty() && patient && !closed_) {
      ++idle_;
      patient = work_.wait_for(lock, keep_idle) == std::cv_status::no_timeout;
      --idle_;
      recruiting_ = false;
    }
    return !tasks_.empty();
  }

  const char* name_;
  std::size_t max_threads_;
  // Those of the pool's creator, because a process that user code starts inherits them.
  sigset_t blocked_signals_{};
  std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable ended_;
  std::deque<Function<void()>> tasks_;
  std::size_t threads_ = 0;
  std::size_t idle_ = 0;
  bool recruiting_ = false;
  bool closed_ = false;
};

WorkerPool::WorkerPool(const char* name, std::size_t max_threads)
    : state_(std::make_shared<State>(name, max_threads)) {}

void WorkerPool::post(Function<void()> task) const {
  // The task may destroy this pool before `post` returns.
  const auto state = state_;
  state->post(std::move(task));
}

void WorkerPool::close(Instant deadline) const { state_->close(deadline); }

}  // namespace redgrid::detail
