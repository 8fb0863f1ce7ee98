#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <variant>

#include "coordination/callback_gate.hpp"
#include "queues/queue_wait.hpp"

namespace redgrid::detail::queue {
namespace {

using Gate = CallbackGate<Function<void(Taken&)>>;

// After an error that will probably recur, such as an element that cannot be decoded.
constexpr auto pause = 1s;

/// Holds what the pump has taken while it waits for a callback thread. The thread that ends the
/// subscription may be the one that it waits for, and then takes it away.
class Tray {
 public:
  void put(Taken taken) {
    const std::scoped_lock lock(mutex_);
    taken_ = std::move(taken);
  }
  std::optional<Taken> take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(taken_, std::nullopt);
  }

 private:
  std::mutex mutex_;
  std::optional<Taken> taken_;
};

Task<std::monostate> pump(Flow& flow, std::shared_ptr<Gate> gate, std::shared_ptr<Tray> tray,
                          Pop pop) {
  const std::vector<Scope> lists(1, flow.scope());
  while (!flow.interrupted()) {
    Taken popped;
    std::optional<Error> failure;
    try {
      popped = co_await await_pop(flow, lists, pop, never);
    } catch (const Error& error) {
      failure = error;
    }
    // In this order, the subscription's end either finds the tray full or is noticed here.
    tray->put(std::move(popped));
    const bool wanted = !flow.interrupted();
    if (wanted) co_await flow.to_user_thread();
    std::optional<Taken> taken = tray->take();
    if (!wanted || !taken) break;

    if (failure) gate->report(*failure);
    if (failure || !gate->call(*taken)) {
      const bool again_at_once = !failure && taken->decoded;
      taken.reset();
      const Instant until = again_at_once ? Instant() : Clock::now() + pause;
      while (!flow.interrupted() && Clock::now() < until) co_await flow.sleep_until(until);
    }
  }
  co_return std::monostate();
}

class Consumer final : public Feed {
 public:
  Consumer(const Scope& scope, std::shared_ptr<Gate> gate, Pop pop)
      : gate_(std::move(gate)),
        pump_(make_flow<std::monostate>(scope, {}, [gate = gate_, tray = tray_, pop](Flow& flow) {
          return pump(flow, gate, tray, pop);
        })) {
    pump_.start();
  }

  ~Consumer() override {
    if (pump_.operation().engine().forked()) return;
    pump_.cancel();
    if (EventLoop::current() != nullptr) {
      pump_.post([gate = gate_] { gate->close(); });
      return;
    }
    // The element goes back now, and the pump will find nothing to do.
    const bool idle = tray_->take().has_value();
    gate_->close();
    // Until then it might still take an element and put it back.
    if (!idle && !gate_->inside()) pump_.wait();
  }

 private:
  std::shared_ptr<Gate> gate_;
  std::shared_ptr<Tray> tray_ = std::make_shared<Tray>();
  Pending<std::monostate> pump_;
};

}  // namespace

Pending<std::unique_ptr<Feed>> consume(const Scope& scope, Function<void(Taken&)> consume,
                                       ErrorHandler on_error, Pop pop) {
  auto gate = hold_user_code(
      engine_of(scope), std::make_unique<Gate>(scope, std::move(consume), std::move(on_error)));
  return make_flow<std::unique_ptr<Feed>>(
      scope, {}, [gate = std::move(gate), pop](Flow& flow) -> Task<std::unique_ptr<Feed>> {
        // Fails like any call if the server is away or the key is no list.
        const PendingCall probe = CallBuilder(flow.scope(), size).build();
        co_await flow.send(probe);
        co_return std::make_unique<Consumer>(flow.scope(), gate, pop);
      });
}

}  // namespace redgrid::detail::queue
