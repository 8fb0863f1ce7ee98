#include <memory>
#include <utility>
#include <variant>

#include "services/remote/crew.hpp"

namespace redgrid::detail::remote {
namespace {

constexpr std::size_t most_workers = 10'000;

Task<std::monostate> supply(Flow& flow, std::shared_ptr<Crew> crew) {
  const auto make_pop = [&crew](const Scope& /*queue*/) {
    return take(crew->site(), crew->room());
  };
  while (!flow.interrupted()) {
    if (!crew->has_room(flow)) {
      co_await flow.sleep_until(never);
      continue;
    }
    queue::Taken taken = co_await collect(flow, make_pop, never);
    if (taken.pop && !flow.interrupted()) crew->accept(taken.claim(taken_requests));
  }
  crew->stop();
  co_return std::monostate();
}

class Registration final : public Feed {
 public:
  explicit Registration(std::shared_ptr<Crew> crew)
      : crew_(std::move(crew)),
        supplier_(make_flow<std::monostate>(
            crew_->site().queue, {}, [crew = crew_](Flow& flow) { return supply(flow, crew); })) {
    supplier_.start();
  }

  ~Registration() override {
    if (supplier_.operation().engine().forked()) return;
    supplier_.cancel();
    crew_->stop();
    if (EventLoop::current() != nullptr) {
      supplier_.post([crew = crew_] { crew->join(); });
      return;
    }
    crew_->join();
    // Until then it might still take a request and give it back.
    supplier_.wait();
  }

 private:
  std::shared_ptr<Crew> crew_;
  Pending<std::monostate> supplier_;
};

}  // namespace

Pending<std::unique_ptr<Feed>> serve(Site site, std::vector<Handler> handlers,
                                     std::size_t workers) {
  const Scope scope = site.queue;
  if (workers == 0 || workers > most_workers) {
    throw scope.error(Errc::invalid_argument, "the number of workers must be from 1 to 10,000");
  }
  // Fails like any call if the server is away or the key is no list.
  PendingCall probe = count_waiting(site);
  site.queue.timeout = engine_of(scope).config.timeout.nanoseconds();  // it outlives this call
  auto crew = std::make_shared<Crew>(std::move(site), std::move(handlers), workers);
  auto enrol = [crew = std::move(crew),
                probe = std::move(probe)](Flow& flow) -> Task<std::unique_ptr<Feed>> {
    co_await flow.send(probe);
    co_return std::make_unique<Registration>(crew);
  };
  return make_flow<std::unique_ptr<Feed>>(scope, {}, std::move(enrol));
}

}  // namespace redgrid::detail::remote
