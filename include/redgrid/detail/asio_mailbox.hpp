#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include <boost/asio/execution/context.hpp>
#include <boost/asio/execution_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/query.hpp>

#include <redgrid/detail/pending.hpp>

namespace redgrid::detail {

template <class Executor>
class AsioMailbox;

/// A handler waiting for an operation.
template <class Executor>
class AsioWait : Observer {
 public:
  virtual ~AsioWait() = default;

  [[nodiscard]] virtual const AnyPending& pending() const = 0;
  [[nodiscard]] virtual Executor executor() const = 0;
  /// Calls the handler.
  virtual void complete() = 0;
  /// Cancels the operation and destroys the handler.
  virtual void abandon() = 0;

 private:
  friend AsioMailbox<Executor>;
  void on_done() noexcept final { std::exchange(mailbox_, nullptr)->deliver(*this); }

  std::shared_ptr<AsioMailbox<Executor>> mailbox_;
  std::shared_ptr<AsioWait> self_;  // while the operation runs
  std::size_t index_ = 0;           // among the mailbox's waits
};

/// Carries ended operations into one execution context. A round of replies wakes the context
/// once, and nothing reaches it after it has shut down.
template <class Executor>
class AsioMailbox : public std::enable_shared_from_this<AsioMailbox<Executor>> {
  using Wait = std::shared_ptr<AsioWait<Executor>>;

 public:
  /// The mailbox of the executor's context.
  static AsioMailbox& of(const Executor& executor) {
    namespace asio = boost::asio;
    if constexpr (asio::can_query_v<Executor, asio::execution::context_t>) {
      return of_context(asio::query(executor, asio::execution::context));
    } else {
      return of_context(executor.context());
    }
  }

  void add(Wait wait) {
    AsioWait<Executor>& added = *wait;
    added.mailbox_ = this->shared_from_this();
    added.self_ = std::move(wait);
    {
      const std::scoped_lock lock(mutex_);
      added.index_ = waiting_.size();
      waiting_.push_back(&added);
    }
    if (!added.pending().observe(added)) added.on_done();
  }

 private:
  friend AsioWait<Executor>;

  class Service : public boost::asio::execution_context::service {
   public:
    // NOLINTNEXTLINE(readability-identifier-naming): Asio's name
    using key_type = Service;
    explicit Service(boost::asio::execution_context& context) : service(context) {}

    void shutdown() override { mailbox->close(); }

    std::shared_ptr<AsioMailbox> mailbox = std::make_shared<AsioMailbox>();
  };

  static AsioMailbox& of_context(boost::asio::execution_context& context) {
    return *boost::asio::use_service<Service>(context).mailbox;
  }

  void deliver(AsioWait<Executor>& ended) {
    Wait wait;
    {
      const std::scoped_lock lock(mutex_);
      wait = std::move(ended.self_);
      if (closed_) return;
      waiting_.back()->index_ = wait->index_;
      waiting_[wait->index_] = waiting_.back();
      waiting_.pop_back();
      ready_.push_back(std::move(wait));
      if (ready_.size() > 1) return;
    }
    after_round([self = this->shared_from_this()] { self->flush(); });
  }

  // One post crosses threads for each run of equal executors. It then posts every handler by
  // itself, so that a slow or throwing one does not hold up the others.
  void flush() {
    const std::scoped_lock lock(flush_mutex_);
    std::vector<Wait> ready;
    {
      const std::scoped_lock inner(mutex_);
      ready.swap(ready_);
    }
    for (auto first = ready.begin(); first != ready.end();) {
      const Executor executor = (*first)->executor();
      const auto last = std::find_if(first + 1, ready.end(), [&executor](const Wait& wait) {
        return wait->executor() != executor;
      });
      std::vector<Wait> run(std::make_move_iterator(first), std::make_move_iterator(last));
      boost::asio::post(executor, [executor, run = std::move(run)]() mutable {
        for (Wait& wait : run) {
          boost::asio::post(executor, [wait = std::move(wait)] { wait->complete(); });
        }
      });
      first = last;
    }
  }

  void close() {
    std::vector<Wait> abandoned;
    {
      const std::scoped_lock lock(flush_mutex_, mutex_);
      closed_ = true;
      abandoned.swap(ready_);
      for (AsioWait<Executor>* wait : waiting_) abandoned.push_back(wait->self_);
    }
    for (const Wait& wait : abandoned) wait->abandon();
  }

  std::mutex flush_mutex_;  // keeps the context alive during a post
  std::mutex mutex_;
  std::vector<AsioWait<Executor>*> waiting_;
  std::vector<Wait> ready_;
  bool closed_ = false;
};

}  // namespace redgrid::detail
