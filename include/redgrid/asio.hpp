#pragma once

/// \file
/// Lets a `Future` take any Asio completion token: `co_await future(asio::use_awaitable)`.
///
/// The signature is `void(std::exception_ptr, T)`, with `std::optional<T>` for a `T` that has no
/// default. The handler runs on its associated executor, else on the client's callback pool. Its
/// cancellation slot cancels the operation, and so does destroying its execution context.
/// An `any_completion_handler` hides that context, which must therefore outlive the operation.

#include <exception>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/associated_executor.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/cancellation_type.hpp>
#include <boost/asio/execution/outstanding_work.hpp>
#include <boost/asio/prefer.hpp>
#include <boost/asio/system_executor.hpp>

#include <redgrid/detail/asio_mailbox.hpp>
#include <redgrid/future.hpp>

namespace redgrid::detail {

template <class T>
struct AsioCompletion {
  using Value = std::conditional_t<std::is_default_constructible_v<T>, T, std::optional<T>>;
  using Signature = void(std::exception_ptr, Value);

  static void complete(Future<T>& future, auto& handler) {
    std::optional<Value> value;
    std::exception_ptr error;
    try {
      value.emplace(future.get());
    } catch (...) {
      error = std::current_exception();
      value.emplace();
    }
    std::move(handler)(std::move(error), std::move(*value));
  }
};

template <>
struct AsioCompletion<void> {
  using Signature = void(std::exception_ptr);

  static void complete(Future<void>& future, auto& handler) {
    std::exception_ptr error;
    try {
      future.get();
    } catch (...) {
      error = std::current_exception();
    }
    std::move(handler)(std::move(error));
  }
};

/// A handler and the future that it waits for.
template <class T, class Handler, class Executor>
class AsioWait final : public AsioMailbox<Executor>::Wait {
 public:
  AsioWait(Future<T>&& future, Handler&& handler)
      : handler_(std::move(handler)), future_(std::move(future)) {
    auto slot = boost::asio::get_associated_cancellation_slot(handler_);
    if (slot.is_connected()) slot.template emplace<Canceller>(*this);
  }
  AsioWait(const AsioWait&) = delete;
  AsioWait& operator=(const AsioWait&) = delete;
  ~AsioWait() override {
    if (canceller_ != nullptr) canceller_->wait = nullptr;
  }

 private:
  /// Sits in the slot, and is used only on the handler's executor. Whichever of the two goes first
  /// tells the other.
  struct Canceller {
    explicit Canceller(AsioWait& owner) : wait(&owner) { owner.canceller_ = this; }
    Canceller(const Canceller&) = delete;
    Canceller& operator=(const Canceller&) = delete;
    ~Canceller() {
      if (wait != nullptr) wait->canceller_ = nullptr;
    }
    void operator()(boost::asio::cancellation_type type) const {
      if (wait != nullptr && type != boost::asio::cancellation_type::none) wait->future_.cancel();
    }
    AsioWait* wait;
  };

  [[nodiscard]] const AnyPending& pending() const override { return future_.pending(); }

  void complete() override {
    if (canceller_ != nullptr) boost::asio::get_associated_cancellation_slot(handler_).clear();
    AsioCompletion<T>::complete(future_, handler_);
  }

  Handler handler_;  // outlives the future, because it may be what keeps the client running
  Future<T> future_;
  Canceller* canceller_ = nullptr;
};

/// An executor that shows its execution context. That of an `any_completion_handler` does not.
template <class Executor>
concept AsioContextual = boost::asio::can_query_v<Executor, boost::asio::execution::context_t> ||
                         requires(Executor executor) { executor.context(); };

/// Completes a handler through the callback pool, where `run` is given the task that calls it.
template <class T, class Handler, class Run>
class AsioPoolWait final : public Observer {
 public:
  AsioPoolWait(Future<T> future, Handler handler, Run run)
      : handler_(std::move(handler)), future_(std::move(future)), run_(std::move(run)) {}

  void begin() {
    namespace asio = boost::asio;
    if (auto slot = asio::get_associated_cancellation_slot(handler_); slot.is_connected()) {
      slot.assign([cancel = future_.pending().canceller()](asio::cancellation_type type) mutable {
        if (type != asio::cancellation_type::none) cancel();
      });
    }
    if (!future_.pending().observe(*this)) on_done();
  }

 private:
  // The slot is left alone: its signal belongs to another thread, and cancelling late is harmless.
  void on_done() noexcept override {
    future_.pending().post([self = std::unique_ptr<AsioPoolWait>(this)]() mutable {
      const Run run = std::move(self->run_);
      run([self = std::move(self)] { AsioCompletion<T>::complete(self->future_, self->handler_); });
    });
  }

  Handler handler_;
  Future<T> future_;
  Run run_;
};

struct AsioInitiation {
  template <class Handler, class T>
  void operator()(Handler handler, Future<T>&& future) const {
    namespace asio = boost::asio;
    using Executor = asio::associated_executor_t<Handler, asio::system_executor>;
    if constexpr (std::is_same_v<Executor, asio::system_executor>) {
      const auto run = [](auto task) { task(); };
      (new AsioPoolWait(std::move(future), std::move(handler), run))->begin();
    } else if constexpr (!AsioContextual<Executor>) {
      const Executor own = asio::get_associated_executor(handler, asio::system_executor());
      auto run = [executor = asio::prefer(own, asio::execution::outstanding_work.tracked)](
                     auto task) { executor.execute(std::move(task)); };
      (new AsioPoolWait(std::move(future), std::move(handler), std::move(run)))->begin();
    } else {
      const Executor executor = asio::get_associated_executor(handler, asio::system_executor());
      AsioMailbox<Executor>::add(executor, std::make_unique<AsioWait<T, Handler, Executor>>(
                                               std::move(future), std::move(handler)));
    }
  }
};

template <class T, class Token>
  requires boost::asio::completion_token_for<std::decay_t<Token>,
                                             typename AsioCompletion<T>::Signature>
struct AsioBridge<T, Token> {
  static constexpr bool accepted = true;

  static auto initiate(Future<T>&& future, std::decay_t<Token> token) {
    return boost::asio::async_initiate<std::decay_t<Token>, typename AsioCompletion<T>::Signature>(
        AsioInitiation(), token, std::move(future));
  }
};

}  // namespace redgrid::detail
