#include <cstddef>
#include <memory>
#include <utility>
#include <variant>
#include <vector>

#include "queues/reliable/crew.hpp"
#include "queues/reliable/layout.hpp"
#include "queues/reliable/receive.hpp"

namespace redgrid::detail::reliable {
namespace {

constexpr std::size_t max_in_hand = 10'000;
// After an error that will probably recur.
constexpr auto pause = 1s;

// Receives until the crew is full or the queue is empty.
Task<Attempt> fill(Flow& flow, const Source& source, Crew& crew) {
  for (Demand demand = crew.demand(flow); demand.limit > 0; demand = crew.demand(flow)) {
    flow.throw_if_interrupted();
    std::vector<Delivery> got;
    const Attempt attempt = co_await try_receive(flow, source, demand, got);
    if (got.empty()) co_return attempt;
    crew.assign(std::move(got));
  }
  co_return Attempt::queued();
}

Task<std::monostate> pump(Flow& flow, Source source, std::shared_ptr<Crew> crew) {
  auto attempt = [&] { return fill(flow, source, *crew); };
  while (!flow.interrupted()) {
    try {
      WaitLoop loop(flow, never, channel_of);
      loop.begin_waiting();
      co_await loop.run(attempt);
    } catch (const Error& error) {
      if (!flow.interrupted()) flow.engine().run_callback([crew, error] { crew->report(error); });
    }
    const Instant until = Clock::now() + pause;
    while (!flow.interrupted() && Clock::now() < until) co_await flow.sleep_until(until);
  }
  crew->leave();
  crew->dismiss();
  co_return std::monostate();
}

class Consumer final : public Feed {
 public:
  Consumer(const Source& source, std::shared_ptr<Crew> crew)
      : crew_(std::move(crew)),
        pump_(make_flow<std::monostate>(source.queue, {}, [source, crew = crew_](Flow& flow) {
          return pump(flow, source, crew);
        })) {
    pump_.start();
  }

  ~Consumer() override {
    if (pump_.operation().engine().forked()) return;
    pump_.cancel();
    crew_->dismiss();
    if (EventLoop::current() != nullptr) {
      pump_.post([crew = crew_] { crew->await_handlers(); });
      return;
    }
    pump_.wait();
    crew_->await_handlers();
  }

 private:
  std::shared_ptr<Crew> crew_;
  Pending<std::monostate> pump_;
};

Task<std::unique_ptr<Feed>> open(Flow& flow, const Source& source, std::shared_ptr<Crew> crew) {
  // Fails like any call if the server is away or the key is no hash.
  const PendingCall probe = CallBuilder(source.queue, size).build();
  co_await flow.send(probe);
  co_return std::make_unique<Consumer>(source, std::move(crew));
}

}  // namespace

Pending<std::unique_ptr<Feed>> consume(Source source, const ConsumerOptions& options,
                                       Function<void(Delivery&)> handle, ErrorHandler on_error) {
  const Scope queue = source.queue;
  static_cast<void>(lease_of(source));
  if (options.concurrency == 0 || options.concurrency > max_in_hand ||
      options.prefetch.value_or(0) > max_in_hand) {
    throw queue.error(Errc::invalid_argument,
                      "a consumer's concurrency must be 1 to 10,000, its prefetch at most 10,000");
  }
  auto crew = hold_user_code(
      engine_of(queue),
      std::make_unique<Crew>(queue, options, std::move(handle), std::move(on_error)));
  return make_flow<std::unique_ptr<Feed>>(
      queue, {}, [source = std::move(source), crew = std::move(crew)](Flow& flow) {
        return open(flow, source, crew);
      });
}

}  // namespace redgrid::detail::reliable
