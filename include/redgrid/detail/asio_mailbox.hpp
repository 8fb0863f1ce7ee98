#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <thread>
#include <utility>
#include <vector>

#include <boost/asio/execution/context.hpp>
#include <boost/asio/execution_context.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/query.hpp>

#include <redgrid/detail/brief_mutex.hpp>
#include <redgrid/detail/cork.hpp>
#include <redgrid/detail/pending.hpp>
#include <redgrid/detail/recycled.hpp>

namespace redgrid::detail {

/// Carries ended operations to their handlers in one execution context. A round of replies wakes
/// the context once, and nothing reaches it after it has shut down.
template <class Executor>
class AsioMailbox {
  struct Destination;

 public:
  /// A handler waiting for an operation.
  class Wait : public Recycled, Observer {
   public:
    virtual ~Wait() = default;

   private:
    friend AsioMailbox;
    [[nodiscard]] virtual const AnyPending& pending() const = 0;
    /// Calls the handler.
    virtual void complete() = 0;

    void on_done() noexcept final {
      ended().push_back(this);
      if (ended().size() == 1) after_round(deliver_ended);
    }

    Destination* destination_ = nullptr;
    std::size_t index_ = 0;  // among the mailbox's waits
  };

  /// Runs the handler on `executor` once its operation has ended.
  static void add(const Executor& executor, std::unique_ptr<Wait> wait) {
    namespace asio = boost::asio;
    if constexpr (asio::can_query_v<Executor, asio::execution::context_t>) {
      add(asio::query(executor, asio::execution::context), executor, *wait.release());
    } else {
      add(executor.context(), executor, *wait.release());
    }
  }

 private:
  using Waits = std::vector<std::unique_ptr<Wait>>;

  /// An executor, kept at work while any handler waits for it. Neighbouring waits share one.
  struct Destination {
    Destination(std::shared_ptr<AsioMailbox> owner, const Executor& where)
        : mailbox(std::move(owner)), executor(where), work(where) {}

    std::shared_ptr<AsioMailbox> mailbox;
    Executor executor;
    boost::asio::executor_work_guard<Executor> work;
    std::size_t waits = 0;  // under the mailbox's lock; the last to leave destroys it
  };

  /// Handlers that became ready together, for one executor. It keeps their client running, so
  /// that what they were to get can still be given back if they never run.
  class Round : public std::enable_shared_from_this<Round> {
   public:
    Round(const Executor& executor, Waits waits)
        : session_(waits[0]->pending().scope().session()),
          work_(executor),
          waits_(std::move(waits)) {}

    static void post(std::shared_ptr<Round> round) {
      const Executor executor = round->work_.get_executor();
      boost::asio::post(executor, [round = std::move(round)] { round->run(); });
    }

   private:
    // Another run is always on its way, which takes over if a handler blocks or throws.
    void run() {
      if (next_ + 1 < waits_.size()) post(this->shared_from_this());
      // The handlers' next calls go out in parts, so that the server has work while others run.
      constexpr std::size_t part = 128;
      constexpr std::size_t worth_corking = 8;
      std::optional<Cork> cork;
      if (waits_.size() >= worth_corking) cork.emplace();
      for (std::size_t i = next_++; i < waits_.size(); i = next_++) {
        std::exchange(waits_[i], nullptr)->complete();
        if ((i + 1) % part == 0) Cork::release();
      }
    }

    std::shared_ptr<Session> session_;
    boost::asio::executor_work_guard<Executor> work_;
    Waits waits_;
    std::atomic<std::size_t> next_{0};
  };

  struct Service : boost::asio::execution_context::service {
    static inline boost::asio::execution_context::id id;

    explicit Service(boost::asio::execution_context& context) : service(context) {}
    void shutdown() override { mailbox->close(); }

    std::shared_ptr<AsioMailbox> mailbox = std::make_shared<AsioMailbox>();
  };

  static void add(boost::asio::execution_context& context, const Executor& executor, Wait& wait) {
    // Looking a service up takes a lock. Another context may reuse a closed one's address.
    thread_local std::pair<boost::asio::execution_context*, std::shared_ptr<AsioMailbox>> last;
    if (last.first != &context || last.second->closed_) {
      last = {&context, boost::asio::use_service<Service>(context).mailbox};
    }
    AsioMailbox* self = last.second.get();
    {
      const std::scoped_lock lock(self->mutex_);
      if (self->latest_ == nullptr || self->latest_->executor != executor) {
        self->latest_ = new Destination(last.second, executor);
      }
      wait.destination_ = self->latest_;
      ++wait.destination_->waits;
      wait.index_ = self->waiting_.size();
      self->waiting_.push_back(&wait);
    }
    if (!wait.pending().observe(wait)) wait.on_done();
  }

  /// The waits whose operations this thread has ended in its current round.
  static std::vector<Wait*>& ended() {
    thread_local std::vector<Wait*> waits;
    return waits;
  }

  static void deliver_ended() {
    const std::vector<Wait*> waits(ended().begin(), ended().end());
    ended().clear();
    for (auto first = waits.begin(); first != waits.end();) {
      const Destination* destination = (*first)->destination_;
      const auto last = std::find_if(first, waits.end(), [destination](const Wait* wait) {
        return wait->destination_ != destination;
      });
      std::shared_ptr(destination->mailbox)->deliver({first, last});
      first = last;
    }
  }

  /// Takes a wait off the books, under the lock. Returns its destination if it was the last there.
  std::unique_ptr<Destination> sign_out(Wait& wait) {
    waiting_.back()->index_ = wait.index_;
    waiting_[wait.index_] = waiting_.back();
    waiting_.pop_back();
    if (--wait.destination_->waits > 0) return nullptr;
    if (latest_ == wait.destination_) latest_ = nullptr;
    return std::unique_ptr<Destination>(wait.destination_);
  }

  // The waits have one destination.
  void deliver(std::span<Wait* const> waits) {
    const std::scoped_lock posting(flush_mutex_);
    const Executor& executor = waits[0]->destination_->executor;
    std::unique_ptr<Destination> unused;
    {
      const std::scoped_lock lock(mutex_);
      for (Wait* wait : waits) unused = sign_out(*wait);
    }
    if (closed_) {
      for (Wait* wait : waits) abandoned_.emplace_back(wait);
      return;
    }
    auto round = std::make_shared<Round>(executor, Waits(waits.begin(), waits.end()));
    // Were this the last work to end, it would stop a context that has been restarted meanwhile.
    unused.reset();
    Round::post(std::move(round));
  }

  // Waits whose operation has just ended must be seen in: they are on their way to `deliver`.
  void close() {
    for (bool all_in = false; !all_in; std::this_thread::yield()) {
      const std::scoped_lock lock(flush_mutex_, mutex_);
      closed_ = true;
      for (Wait* wait : std::vector(waiting_)) {
        if (!wait->pending().stop_observing()) continue;
        sign_out(*wait);
        abandoned_.emplace_back(wait);
      }
      all_in = waiting_.empty();
    }
    for (const auto& wait : std::exchange(abandoned_, {})) wait->pending().cancel();
  }

  std::mutex flush_mutex_;  // keeps the context and the destinations alive during a post
  BriefMutex mutex_;
  Destination* latest_ = nullptr;
  std::vector<Wait*> waiting_;
  Waits abandoned_;
  std::atomic<bool> closed_{false};
};

}  // namespace redgrid::detail
