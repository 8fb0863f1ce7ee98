#include "queues/queue_wait.hpp"

#include <algorithm>
#include <list>
#include <optional>
#include <span>
#include <utility>

#include "coordination/wait_loop.hpp"
#include "queues/priority/java_lock.hpp"
#include "queues/queue_watch.hpp"
#include "queues/variant.hpp"

namespace redgrid::detail::queue {
namespace {

/// One caller's wait for an element. No pop is ever abandoned: it is heard out, or made harmless.
class Taker {
 public:
  Taker(Flow& flow, std::vector<Scope> lists, MakePop make_pop, Instant deadline)
      : flow_(flow), make_pop_(std::move(make_pop)), loop_(flow, deadline) {
    for (Scope& list : lists) places_.emplace_back(flow, std::move(list));
  }

  /// For a move, which answers 0 while its destination is full: where room is announced.
  void expect_room_on(Channel channel) { room_ = std::move(channel); }

  Task<Taken> take() {
    try {
      co_await loop_.run(*this);
    } catch (const Error&) {
      if (!in_doubt_) throw;
    }
    if (in_doubt_) {
      throw flow_.scope().error(Errc::outcome_unknown,
                                "no reply came; an element may or may not have been moved");
    }
    co_return std::move(taken_);
  }

  Task<Attempt> operator()() {
    if (in_doubt_ && Clock::now() >= in_doubt_until_) co_return Attempt::done();
    if (places_.empty()) places_.emplace_back(flow_, flow_.scope());
    for (auto& place : places_) {
      PendingCall pop = make_pop_(place.list());
      const bool rides = may_ride() && place.watch_then(pop, loop_.deadline());
      try {
        co_await hear_out(pop, rides);
      } catch (const Error& error) {
        if (error.errc() != Errc::conflict) throw;
        in_doubt_ = nullptr;  // a refusal is an answer
        co_return priority::await_unlock(loop_, place.list());
      }
      popped_before_ = true;
      if (room_ && pop.value().is_integer()) {
        places_.clear();  // or it would hold up those behind it
        loop_.listen_on(*room_);
        awaits_room_ = true;
        co_return Attempt::refused();
      }
      if (!pop.value().is_nil()) {
        place.call_others();
        taken_.pop = std::move(pop);
        co_return Attempt::done();
      }
      if (rides) {
        flow_.throw_if_interrupted();
        // A pop that was overtaken has had the last word. Else it is time for the next block.
        if (loop_.expired() && overtaken_) co_return Attempt::done();
        co_return Attempt::refused(Duration());
      }
    }
    for (auto& place : places_) {
      if (!loop_.expired()) place.watch(loop_.deadline());
    }
    co_return Attempt::queued();
  }

 private:
  // A pop that rides behind the blocking command saves a round trip. An ordinary one goes instead
  // while the server is away, so that a first attempt fails in the usual time; and at first if
  // earlier calls are under way, which it must not overtake. Nor does a move ride once it listens
  // for room: the ride's sleep would use up the wake of a message.
  [[nodiscard]] bool may_ride() const {
    if (places_.size() != 1 || in_doubt_ || awaits_room_ || loop_.expired()) return false;
    const Lane& shared = executor().master_of(flow_.target().slot).main();
    return shared.connected() && (popped_before_ || shared.idle());
  }

  // An unanswered pop is undone. A move cannot be, so the next attempts ask for its receipt.
  Task<> hear_out(const PendingCall& pop, bool rides) {
    Call& call = pop.call();
    const bool undoable = call.command().restore != nullptr;
    const Instant sent = Clock::now();
    try {
      if (rides) {
        co_await ride(call);
      } else if (in_doubt_) {
        call.receipt = in_doubt_;
        call.deadline = sent + pop.scope().timeout;
        wake_when_done(call);
        co_await overtake(call);
      } else {
        if (!undoable) call.receipt = std::make_shared<Receipt>(pop.scope());
        co_await flow_.send_to_the_end(pop);
      }
      pop.throw_if_failed();
    } catch (const Error& error) {
      if (error.errc() == Errc::outcome_unknown && !undoable && !in_doubt_) {
        in_doubt_ = call.receipt;
        in_doubt_until_ = sent + Receipt::lifetime / 2;
      }
      throw;
    }
    in_doubt_ = nullptr;
  }

  Task<> ride(Call& call) {
    loop_.begin_waiting();
    wake_when_done(call);
    // A server that takes no further connection still serves the shared one.
    const Instant leave_by = Clock::now() + 250ms;
    while (!call.done() && !loop_.expired() && !flow_.interrupted()) {
      if (!call.sent() && Clock::now() >= leave_by) break;
      co_await flow_.sleep_until(call.sent() ? loop_.deadline()
                                             : std::min(loop_.deadline(), leave_by));
    }
    // The pop may run at any moment. A copy of it over the shared connection decides the matter.
    overtaken_ = !call.done();
    if (overtaken_) co_await overtake(call);
  }

  Task<> overtake(Call& call) {
    executor().overtake(call, flow_.interrupted() ? Receipt::Mode::recover : Receipt::Mode::again);
    return flow_.outwait(call, Clock::now() + flow_.scope().timeout);
  }

  void wake_when_done(Call& call) {
    when_done(call, [flow = Ref<Flow>(&flow_)] { flow->wake(); });
  }

  [[nodiscard]] Executor& executor() const { return flow_.engine().service<Executor>(); }

  Flow& flow_;
  MakePop make_pop_;
  std::list<QueueWatches::Place> places_;
  WaitLoop loop_;
  Taken taken_;
  std::optional<Channel> room_;
  bool awaits_room_ = false;
  bool popped_before_ = false;
  bool overtaken_ = false;
  std::shared_ptr<Receipt> in_doubt_;
  Instant in_doubt_until_;
};

Task<Taken> await_move(Flow& flow, Move route, Instant deadline) {
  const auto make_move = [&route](const Scope& source) { return move(source, route); };
  Taker taker(flow, std::vector<Scope>(1, flow.scope()), make_move, deadline);
  if (auto room = variant_of(flow.scope()).room_channel(*route.destination.target)) {
    taker.expect_room_on(std::move(*room));
  }
  co_return co_await taker.take();
}

}  // namespace

Task<Taken> await_pop(Flow& flow, std::vector<Scope> lists, MakePop make_pop, Instant deadline) {
  Taker taker(flow, std::move(lists), std::move(make_pop), deadline);
  co_return co_await taker.take();
}

Pending<Taken> take(std::vector<Scope> queues, Duration wait, std::stop_token stop, Pop pop) {
  Scope first = queues.front();
  variant_of(first).make_alike(first, std::span(queues).subspan(1));
  return make_flow<Taken>(
      std::move(first), std::move(stop),
      [queues = std::move(queues), pop, deadline = deadline_after(wait)](Flow& flow) mutable {
        return await_pop(flow, std::move(queues), pop, deadline);
      });
}

Pending<Taken> move(const Scope& scope, Move route, Duration wait, std::stop_token stop) {
  return make_flow<Taken>(scope, std::move(stop),
                          [route = std::move(route), deadline = deadline_after(wait)](Flow& flow) {
                            return await_move(flow, route, deadline);
                          });
}

}  // namespace redgrid::detail::queue
