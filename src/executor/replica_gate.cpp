#include "executor/replica_gate.hpp"

#include <algorithm>

#include <fmt/chrono.h>
#include <fmt/format.h>

namespace redgrid::detail {
namespace {

constexpr Command role{.name = "ROLE", .route = Route::pinned, .own_keys = true};
constexpr Command wait{.name = "WAIT", .route = Route::pinned, .own_keys = true};

// How long what is known of the replicas is believed.
constexpr auto shelf_life = 1s;
// Where ROLE is denied, finding no replica takes the probe's whole timeout, so it is done seldom.
constexpr auto probed_shelf_life = 30s;

PendingCall waiting(Engine& engine, unsigned replicas, Milliseconds timeout) {
  return CallBuilder(make_scope(engine, plain_command, {}), wait)
      .arg(std::int64_t{replicas})
      .arg(timeout.count())
      .build();
}

}  // namespace

LanePolicy ReplicaGate::policy() {
  return {
      .patience = patience(),
      .on_sent =
          [this](const Request& request) {
            if (request.first().command().route == Route::renewal) advance(true);
          },
      .on_answer = [this](Request& request, Reply& reply) { return hold(request, reply); },
      .on_closed = [this](const Error& cause) { on_closed(cause); },
  };
}

bool ReplicaGate::open() const {
  if (engine_.config.replica_acks) return *engine_.config.replica_acks == 0;
  return replicas_ == Replicas::none && Clock::now() < believed_until_.load();
}

bool ReplicaGate::hold(Request& request, Reply& reply) {
  if (request.first().command().route != Route::renewal || reply.is_error() || open()) return false;
  held_.emplace_back(std::move(request), std::move(reply));
  advance(false);
  return true;
}

// A later WAIT would be on another connection, so the writes are made again there.
void ReplicaGate::on_closed(const Error& cause) {
  replicas_ = role_hidden_ && replicas_ == Replicas::some ? Replicas::some : Replicas::unknown;
  std::deque<Request> again;
  for (Held* held : {&unacknowledged_, &held_}) {
    for (auto& [request, reply] : std::exchange(*held, {})) std::move(request).lost(cause, again);
  }
  for (Request& request : again) lane_->submit(std::move(request));
}

void ReplicaGate::close() {
  for (Held* held : {&unacknowledged_, &held_}) {
    for (auto& [request, reply] : std::exchange(*held, {})) {
      request.give_up(Errc::shut_down, explain_refusal(Errc::shut_down));
    }
  }
}

void ReplicaGate::advance(bool writes_under_way) {
  if (asking_) return;
  if (open()) let_through(std::exchange(held_, {}));
  if (open() || (held_.empty() && unacknowledged_.empty() && !writes_under_way)) return;

  const Config& config = engine_.config;
  // Looking again spares a WAIT its whole timeout after the last replica has gone.
  const bool has_replicas = replicas_ == Replicas::some && Clock::now() < believed_until_.load();
  if (unacknowledged_.empty() && (config.replica_acks || has_replicas)) {
    const Milliseconds timeout = config.replica_ack_timeout.milliseconds();
    ask(*lane_, waiting(engine_, config.replica_acks.value_or(1), timeout), timeout,
        &ReplicaGate::on_acks);
  } else if (!role_hidden_) {
    ask(*lane_, CallBuilder(make_scope(engine_, plain_command, {}), role).build(), {},
        &ReplicaGate::on_role);
  } else if (listed_ || replicas_ == Replicas::some) {
    // Silence does not show that a replica once seen is gone.
    learn(listed_.value_or(true), shelf_life);
    advance(writes_under_way);
  } else {
    // With no write to wait for, Redis 7.2 and later count even a replica that lags.
    const auto timeout =
        std::chrono::ceil<Milliseconds>(config.replica_ack_timeout.nanoseconds() / 10);
    ask(*unwritten_, waiting(engine_, 1, timeout), timeout, &ReplicaGate::on_probe);
  }
}

void ReplicaGate::ask(Lane& lane, const PendingCall& question, Nanoseconds extra,
                      void (ReplicaGate::*then)(const Call&)) {
  asking_ = true;
  // The server looks at its blocked clients only ten times a second.
  const Ref<Call> call = lane.send(question, Clock::now() + extra + 200ms + patience());
  when_done(*call, [this, then, answered = call.get()] {
    asking_ = false;
    (this->*then)(*answered);
    advance(false);
  });
}

void ReplicaGate::on_role(const Call& answered) {
  const Reply& reply = answered.reply;
  if (!answered.error()) {
    const bool master = reply.is_list() && reply.elements().size() == 3 && reply[2].is_list();
    learn(!master || !reply[2].elements().empty(), shelf_life);
  } else if (const Errc code = code_of(answered.error());
             code == Errc::permission_denied || code == Errc::server_error) {
    role_hidden_ = true;
  } else {
    fail_all(answered);
  }
}

void ReplicaGate::on_probe(const Call& probe) {
  if (probe.error()) return fail_all(probe);
  learn(!probe.reply.is_integer() || probe.reply.integer() > 0, probed_shelf_life);
}

void ReplicaGate::on_acks(const Call& answered) {
  if (answered.error()) return fail_all(answered);
  const auto wanted = engine_.config.replica_acks;
  if (answered.reply.is_integer() && answered.reply.integer() >= wanted.value_or(1)) {
    let_through(std::exchange(held_, {}));
  } else if (wanted) {
    refuse(std::exchange(held_, {}), shortfall());
  } else {
    unacknowledged_ = std::exchange(held_, {});
  }
}

void ReplicaGate::learn(bool has_replicas, Nanoseconds believe_for) {
  believed_since_ = Clock::now();
  believed_until_ = believed_since_.load() + believe_for;
  replicas_ = has_replicas ? Replicas::some : Replicas::none;
  if (has_replicas) {
    refuse(std::exchange(unacknowledged_, {}), shortfall());
  } else {
    let_through(std::exchange(unacknowledged_, {}));
  }
}

void ReplicaGate::fail_all(const Call& failed) {
  const Error cause = as_error(failed.error());
  // If the connection is gone, `on_closed` has the writes made again.
  if (!lane_->connected() && is_transient(cause.errc())) return;
  const std::string text = fmt::format(
      "cannot tell whether the replicas have it ({}); allow WAIT, or set replica_acks to 0",
      cause.what());
  refuse(std::exchange(unacknowledged_, {}), text);
  refuse(std::exchange(held_, {}), text);
}

std::string ReplicaGate::shortfall() const {
  const Config& config = engine_.config;
  return fmt::format("fewer than {} replicas acknowledged it within {}; see Config::replica_acks",
                     config.replica_acks.value_or(1), config.replica_ack_timeout.milliseconds());
}

// A dead connection must be replaced in time for the next renewal.
Nanoseconds ReplicaGate::patience() const {
  const Config& config = engine_.config;
  return std::min(config.timeout.nanoseconds(), config.lock_watchdog_timeout.nanoseconds() / 6);
}

void ReplicaGate::let_through(Held held) {
  for (auto& [request, reply] : held) request.deliver(reply);
}

// That a hold is gone is true whatever the replicas have.
void ReplicaGate::refuse(Held held, const std::string& cause) {
  const auto refuse_one = [&cause](Reply& answer) {
    if (answer.is_integer() && answer.integer() == 0) return;
    answer = Reply(Reply::Failure{"NOTREPLICATED " + cause});
  };
  for (auto& [request, reply] : held) {
    if (reply.is_list()) {
      std::ranges::for_each(reply.elements(), refuse_one);
    } else {
      refuse_one(reply);
    }
  }
  let_through(std::move(held));
}

}  // namespace redgrid::detail
