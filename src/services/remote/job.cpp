#include "services/remote/job.hpp"

#include <exception>
#include <utility>

#include <fmt/format.h>

#include "core/text.hpp"
#include "services/remote/store.hpp"

namespace redgrid::detail::remote {
namespace {

using Type = ReplyMessage::Type;

// A caller withdraws its own request in time, unless it has died. So a server can be generous.
constexpr auto clock_tolerance = 5min;

bool older_than(const RequestMessage& request, Milliseconds age) {
  return request.date < since_epoch() - age;
}

std::string describe_current_exception() {
  try {
    throw;
  } catch (const std::exception& error) {
    return std::string(error.what()).substr(0, longest_error);
  } catch (...) {
    return "the method threw something that is no std::exception";
  }
}

Reply run_to_the_end(PendingCall call) {
  call.operation().outlast_shutdown();
  call.run();
  return std::move(call).take([](Reply& reply) { return std::move(reply); });
}

}  // namespace

Nanoseconds Job::run(const Site& site, Handler* handler) {
  const bool own = request_.from_redgrid();
  bool awaits_ack = own && request_.awaits_ack_message();
  if (!own && request_.ack_timeout && !win_from_foreign_caller(site)) return Clock::now() - began_;
  try {
    Handler::Bound method = bind(handler);
    if (std::exchange(awaits_ack, false)) send_chore(reply(Type::ack), uncollected_lifetime);
    Value result = method(stop_.get_token());
    const Nanoseconds took = Clock::now() - began_;
    if (request_.result_timeout) answer(Type::result, std::move(result));
    return took;
  } catch (...) {
    std::string cause = describe_current_exception();
    if (awaits_ack || request_.result_timeout) {
      answer(Type::error, std::move(cause));
    } else {
      warn(site, "that nobody waits for failed: " + in_quotes(cause));
    }
    return Clock::now() - began_;
  }
}

// A Java caller that gives up leaves its request queued, and sets the ack key for one more ack
// timeout. So winning that key counts only until then.
bool Job::win_from_foreign_caller(const Site& site) const {
  const Milliseconds timeout = *request_.ack_timeout;
  try {
    if (older_than(request_, timeout)) {
      throw Error(Errc::timeout, "it is past its ack timeout, or its caller's clock is behind");
    }
    const bool won = !run_to_the_end(claim(site, request_.id, timeout)).is_nil();
    if (!won || older_than(request_, 2 * timeout)) return false;
    // Heard out, because Java takes whichever reply comes first for the ack.
    run_to_the_end(reply(Type::ack));
    return true;
  } catch (const Error& error) {
    warn(site, fmt::format("was dropped: {}", error.what()));
    return false;
  }
}

Handler::Bound Job::bind(Handler* handler) {
  if (!request_.defect.empty()) fail_decode("cannot read the request: " + request_.defect);
  const auto patience = request_.ack_timeout ? request_.ack_timeout : request_.result_timeout;
  if (patience && older_than(request_, *patience + clock_tolerance)) {
    throw Error(Errc::timeout, "the request has expired, or its caller's clock is minutes behind");
  }
  if (handler == nullptr) {
    throw Error(Errc::invalid_argument, "there is no method " + in_quotes(request_.method));
  }
  if (handler->arity != request_.arguments.size()) {
    fail_decode(fmt::format("the method takes {} argument(s), not {}", handler->arity,
                            request_.arguments.size()));
  }
  try {
    return handler->bind(request_.codec, request_.arguments);
  } catch (const Error& error) {
    fail_decode(fmt::format("cannot read an argument: {}", error.what()));
  }
}

PendingCall Job::reply(Type type, Value content) const {
  return post_reply(replies_, write_reply(request_.codec, {type, request_.id, std::move(content)}));
}

// A result and a cancellation may race, and only one of them is told.
void Job::answer(Type type, Value content) {
  PendingCall call = reply(type, std::move(content));
  if (!answered_.exchange(true)) send_chore(std::move(call), uncollected_lifetime);
}

void Job::warn(const Site& site, std::string_view what) const {
  engine_of(replies_).log(LogLevel::warning,
                          fmt::format("{}: a call of {} {}", site.queue.target->describe(),
                                      in_quotes(request_.method), what));
}

void Job::look_for_cancellation(const Site& site) {
  if (answered_ || looking_.exchange(true)) return;
  const PendingCall pending = find_cancellation(site, request_.id);
  Call& call = pending.call();
  call.hush();
  when_done(call, [self = shared_from_this(), site, &call] {
    self->looking_ = false;
    if (call.error() || !call.reply.is_text()) return;
    self->answer(Type::cancelled);
    if (jackson::interrupts(call.reply.text())) self->request_stop();
    send_quietly(drop_cancellation(site, self->request_.id));
  });
  pending.start();
}

void Job::request_stop() {
  engine_of(replies_).signals.post([stop = stop_]() mutable { stop.request_stop(); });
}

}  // namespace redgrid::detail::remote
