#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "executor/executor.hpp"
#include "services/remote/store.hpp"
#include "services/remote/switchboard.hpp"

namespace redgrid::detail::remote {
namespace {

// A request that has left the queue may yet come back, or its ack be on the way.
constexpr auto ack_grace = 1s;
// How far past the result timeout a withdrawal may run.
constexpr auto overtime = 500ms;
// When a call that has ended looks again for a request that a server may have given back.
constexpr std::array<Milliseconds, 3> later_withdrawals{50ms, 500ms, 5s};

/// One call, from queueing its request to its end.
class Conversation {
 public:
  Conversation(Flow& flow, const Site& site, const RequestMessage& request)
      : flow_(flow), site_(site), request_(request) {
    const Instant now = Clock::now();
    if (request.ack_timeout) ack_due_ = now + *request.ack_timeout;
    if (request.result_timeout) result_due_ = now + *request.result_timeout;
    if (request.awaited()) line_.emplace(flow, request);
    flow.limit_calls(result_due_ + overtime);
  }

  Task<Value> hold(const PendingCall& push, bool blocking) {
    co_await queue_request(push, blocking);
    if (!line_) co_return std::nullopt;
    while (!over() && !flow_.interrupted()) {
      const Instant now = Clock::now();
      if (now >= result_due_) break;
      if (line_->acknowledged()) ack_due_ = never;
      if (now >= ack_due_) {
        co_await miss_ack();
      } else {
        co_await flow_.sleep_until(std::min(ack_due_, result_due_));
      }
    }
    if (!over()) co_await give_up();
    co_return result();
  }

 private:
  [[nodiscard]] bool over() const { return line_ && line_->over(); }
  [[nodiscard]] bool cancelled() const { return flow_.interrupted() && !flow_.engine().stopping(); }

  [[nodiscard]] Error error(Errc code, std::string_view cause) const {
    return site_.queue.error(code, fmt::format("{}: {}", request_.method, cause));
  }

  // A push that has left is heard out, or a withdrawal could overtake it.
  Task<> queue_request(const PendingCall& push, bool blocking) {
    Call& call = push.call();
    call.hush();
    call.deadline = std::min(Clock::now() + push.scope().timeout, result_due_);
    when_done(call, [flow = Ref<Flow>(&flow_)] { flow->wake(); });
    if (blocking) {
      flow_.engine().service<Switchboard>().send_blocking(call);
    } else {
      flow_.engine().service<Executor>().submit(call);
    }
    while (!call.done() && !over()) {
      if (cancelled() && !call.sent()) call.cancel();
      co_await flow_.sleep_until(never);
    }
    if (over() || !call.error()) co_return;
    if (line_ && call.sent()) send_quietly(withdraw(site_, request_.id));
    push.throw_if_failed();
  }

  // Returns only if a server may have the request.
  Task<> fail_unless_taken() {
    if (line_->acknowledged()) co_return;
    const PendingCall call = withdraw(site_, request_.id);
    try {
      co_await flow_.send_to_the_end(call);
    } catch (const Error&) {
      send_quietly(withdraw(site_, request_.id));
      co_return;
    }
    if (call.value().is_nil()) co_return;
    flow_.throw_if_interrupted();
    throw error(Errc::timeout,
                "no worker took the call in time, and it will not run; is the interface "
                "registered, with enough workers?");
  }

  Task<> miss_ack() {
    co_await fail_unless_taken();
    const bool again = std::exchange(missed_ack_, true);
    if (again && request_.awaits_ack_message() && !line_->acknowledged()) {
      withdraw_later();
      throw error(Errc::outcome_unknown,
                  "no acknowledgement came, and the call may or may not run; a Java server drops "
                  "it if the two clocks differ by the ack timeout");
    }
    ack_due_ = again ? never : Clock::now() + ack_grace;
  }

  // Returns only if the reply has come after all.
  Task<> give_up() {
    co_await fail_unless_taken();
    if (over()) co_return;
    withdraw_later();
    if (cancelled()) {
      ask_to_stop();
      throw error(Errc::cancelled, "cancelled; the method may have begun, and is asked to stop");
    }
    flow_.throw_if_interrupted();
    throw error(Errc::outcome_unknown,
                "no result came in time; the method may or may not have run");
  }

  // A busy server gives back what it has taken ahead, which would then run long after its end.
  void withdraw_later() const {
    Engine& engine = flow_.engine();
    if (line_->acknowledged() || engine.stopping()) return;
    for (const Milliseconds delay : later_withdrawals) {
      engine.loop.set_alarm(Clock::now() + delay,
                            [site = site_, id = request_.id] { send_quietly(withdraw(site, id)); });
    }
  }

  void ask_to_stop() const {
    send_chore(post_cancellation(site_, request_.id, jackson::cancellation), uncollected_lifetime);
    // The method may have ended unasked, and later cancellations keep the hash alive.
    flow_.engine().loop.set_alarm(
        Clock::now() + uncollected_lifetime,
        [site = site_, id = request_.id] { send_quietly(drop_cancellation(site, id)); });
  }

  Value result() {
    ReplyMessage& reply = line_->reply();
    if (reply.type == ReplyMessage::Type::cancelled) throw error(Errc::cancelled, "cancelled");
    if (reply.type == ReplyMessage::Type::error) {
      const std::string text = reply.content.value_or("").substr(0, longest_error);
      throw error(Errc::remote_error, fmt::format("the server answered {:?}", text));
    }
    return std::move(reply.content);
  }

  Flow& flow_;
  const Site& site_;
  const RequestMessage& request_;
  std::optional<Switchboard::Line> line_;
  Instant ack_due_ = never;
  Instant result_due_ = never;
  bool missed_ack_ = false;
};

Task<Value> converse(Flow& flow, const Site& site, RequestMessage& request, bool blocking) {
  request.id = flow.engine().unique_id();
  request.caller = flow.engine().service<Switchboard>().caller();
  request.date = since_epoch();
  const PendingCall push = enqueue(site, request.id, write_request(request));
  request.arguments.clear();
  Conversation conversation(flow, site, request);
  co_return co_await conversation.hold(push, blocking);
}

}  // namespace

Destination::Destination(Site where, Codec format, RemoteOptions limits)
    : site(std::move(where)), codec(format), options(limits) {
  if (options.ack_timeout == Duration() || options.result_timeout == Duration()) {
    throw site.queue.error(Errc::invalid_argument, "the ack and result timeouts must be positive");
  }
}

Pending<Value> invoke(std::shared_ptr<const Destination> destination, Invocation invocation,
                      std::stop_token stop) {
  const RemoteOptions& options = destination->options;
  RequestMessage request{.codec = destination->codec,
                         .method = std::string(invocation.method),
                         .java_parameters = invocation.java_parameters,
                         .arguments = std::move(invocation.arguments)};
  if (options.ack_timeout) request.ack_timeout = options.ack_timeout->milliseconds();
  if (invocation.wants_result) request.result_timeout = options.result_timeout.milliseconds();
  Scope scope = destination->site.queue;
  // A caller with a token must stay free to heed it.
  const bool blocking = invocation.blocking && !stop.stop_possible();
  return make_flow<Value>(
      std::move(scope), std::move(stop),
      [destination = std::move(destination), request = std::move(request), blocking](
          Flow& flow) mutable { return converse(flow, destination->site, request, blocking); });
}

// The flow runs in the background, so that this thread is woken once and not at every step.
void run(const Pending<Value>& call) {
  call.start();
  if (call.done()) return;
  call.check_awaitable();
  call.operation().engine().service<Switchboard>().wait_for(call);
}

}  // namespace redgrid::detail::remote
