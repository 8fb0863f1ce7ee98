#include "executor/lane.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/text.hpp"
#include "executor/command_meters.hpp"

namespace redgrid::detail {
namespace {

// After answering this many callers at once, the I/O thread will be needed again in a moment.
constexpr std::size_t worth_staying_up = 16;

constexpr Command ping{.name = "PING", .route = Route::pinned, .own_keys = true};

void prepend(std::deque<Request>& to, std::deque<Request>& from) {
  to.prepend_range(from | std::views::as_rvalue);
  from.clear();
}

}  // namespace

Lane::Lane(Engine& engine, Router& router, std::optional<Endpoint> endpoint, LanePolicy policy)
    : engine_(engine),
      router_(router),
      meter_(engine.service<CommandMeters>().lanes),
      policy_(std::move(policy)),
      standby_(endpoint && endpoint->role == Endpoint::Role::replica),
      inbox_(engine, router, [this] { pump(); }),
      timer_(engine.loop, [this] { review(); }) {
  if (endpoint) connection_.emplace(engine, std::move(*endpoint), static_cast<Handler&>(*this));
}

// ---- Taking calls in

Ref<Call> Lane::send(const PendingCall& pending, Instant deadline) {
  Ref<Call> call(&pending.call());
  call->hush();
  call->chore = true;
  call->deadline = deadline;
  submit(call);
  return call;
}

void Lane::collect(bool may_halve) {
  for (Request& request : inbox_.take(collected_, may_halve)) {
    next_deadline_ = Instant();
    unsent_.push_back(std::move(request));
  }
  const bool clustered = router_.clustered();
  for (Ref<Call>& call : collected_) {
    next_deadline_ = std::min(next_deadline_, call->deadline);
    gather(unsent_, std::move(call), clustered);
  }
  collected_.clear();
  timer_.fire_by(next_deadline_);
}

Lane::Requests Lane::withdraw(Requests& requests) {
  for (const Request& request : requests) inbox_.remove_load(request.load());
  return std::exchange(requests, {});
}

// ---- Writing

void Lane::pump() {
  collect(connected_ && !retired_ && in_flight_.empty() && window_.near());
  if (retired_ || (standby_ && !connected_)) {
    evacuate();
  } else if (connection_ && !unsent_.empty()) {
    connection_->open();
    if (connection_->writable() && refused_.empty() && drop_connection_by_ == never) write_some();
  }
  // Calls stay in the inbox only while a reply is due.
  if (inbox_.used() && !inbox_.gathering()) inbox_.end_gathering();
}

void Lane::write_some() {
  const Instant now = Clock::now();
  if (now >= next_deadline_) expire_calls(now);
  if (in_flight_.empty()) quiet_since_ = now;
  wire_.sharded_channels = router_.sharded_channels();

  while (!unsent_.empty() && out_.size() < Inbox::part_bytes) {
    Request request = std::move(unsent_.front());
    unsent_.pop_front();
    if (!request.prepare()) {
      inbox_.remove_load(request.load());
      continue;
    }
    request.write(out_, wire_);
    request.written_at = now;
    request.stream_end = bytes_queued_ + out_.size();
    in_flight_.push_back(std::move(request));
    if (policy_.on_sent) policy_.on_sent(in_flight_.back());
  }
  bytes_queued_ += out_.size();
  if (out_.size() == 0) return;
  window_.sent(bytes_queued_, now);
  if (window_.full() || (inbox_.used() && window_.near())) {
    inbox_.set_gathering(true);
    timer_.fire_by(now + Inbox::longest_gathering);
  }
  connection_->write(out_);
  look_out();
}

// Not beside a large crowd, whose threads take turns: if this one sleeps, a reply lets it cut in.
void Lane::look_out() {
  if (local_ && router_.blocked_callers() < large_crowd) engine_.loop.look_out(true);
}

void Lane::on_written(std::size_t bytes) {
  // No reply is owed while the oldest request is still on its way.
  if (!in_flight_.empty() && bytes_written_ < in_flight_.front().stream_end) {
    quiet_since_ = Clock::now();
  }
  bytes_written_ += bytes;
  if (!unsent_.empty()) pump();
}

// ---- Reading

void Lane::on_traffic() {
  quiet_since_ = Clock::now();
  engine_.loop.look_out(false);
}

void Lane::on_reply(Reply& reply) {
  if (policy_.on_push && policy_.on_push(reply)) return;
  if (in_flight_.empty()) throw Error(Errc::protocol_error, "a reply came that nothing asked for");
  if (!in_flight_.front().accept(reply)) return;

  Request request = std::move(in_flight_.front());
  in_flight_.pop_front();
  const bool reopened = window_.answered(request.stream_end, quiet_since_) && !window_.full();
  local_.store(window_.local(), std::memory_order_relaxed);
  const Verdict verdict = judge(reply);
  if (verdict == Verdict::answered || (verdict == Verdict::denied && !request.spans_objects())) {
    trouble_.reset();
    inbox_.remove_load(request.load());
    if (request.load().calls >= worth_staying_up) look_out();
    meter_.answered(request, reply, connection_->address(), quiet_since_);
    if (!policy_.on_answer || !policy_.on_answer(request, reply)) request.deliver(reply);
  } else {
    retry(std::move(request), verdict, reply);
  }
  if (reopened) inbox_.end_gathering();
  if (in_flight_.empty() && (!refused_.empty() || drop_connection_by_ != never)) {
    timer_.fire_by(Instant());
  }
}

void Lane::retry(Request request, Verdict verdict, Reply& reply) {
  if (request.first().command().route == Route::pinned) {
    if (verdict == Verdict::moved) router_.suspect_layout();
    inbox_.remove_load(request.load());
    request.give_up(Errc::unreachable, "the server answered " + in_quotes(reply.error()));
    return;
  }
  request.refused();
  trouble_ = Error(Errc::timeout, "the server kept answering " + in_quotes(reply.error()));
  const Instant now = Clock::now();
  request.not_before = now + pause_after(engine_.config.retry_delay, request.refusals());

  const bool redirected = verdict == Verdict::moved || verdict == Verdict::ask;
  // Servers that send it back and forth disagree, and get time to settle that.
  constexpr unsigned hops = 4;

  if (verdict == Verdict::no_script) {
    wire_.scripts.clear();
    request.not_before = now;
    refused_.push_back(std::move(request));
  } else if (verdict == Verdict::denied ||
             (verdict == Verdict::try_again && request.spans_objects())) {
    // The refusal may be meant for only some of the keys.
    inbox_.remove_load(request.load());
    for (Request& single : request.separate()) {
      inbox_.add_load(single.load());
      refused_.push_back(std::move(single));
    }
  } else if (standby_) {
    inbox_.remove_load(request.load());
    router_.reroute(std::move(request));
  } else if (verdict == Verdict::busy) {
    refused_.push_back(std::move(request));
  } else if (redirected && request.refusals() % hops != 0) {
    inbox_.remove_load(request.load());
    router_.redirect(std::move(request), reply.error(), connection_->address());
  } else {
    router_.suspect_layout();
    // The address may be a name that by now stands for the new master.
    if (verdict == Verdict::wrong_role && request.refusals() == 1) reconnect();
    timer_.fire_by(request.not_before);
    deferred_.push_back(std::move(request));
  }
}

void Lane::resume_refused(Instant now) {
  for (Request& request : withdraw(deferred_)) {
    if (request.not_before <= now) {
      router_.reroute(std::move(request));
    } else {
      timer_.fire_by(request.not_before);
      inbox_.add_load(request.load());
      deferred_.push_back(std::move(request));
    }
  }
  if (refused_.empty() || !in_flight_.empty()) return;
  if (refused_.front().not_before <= now) {
    prepend(unsent_, refused_);
  } else {
    timer_.fire_by(refused_.front().not_before);
  }
}

// ---- The connection's life

void Lane::open() {
  if (connection_ && !retired_) connection_->open();
}

void Lane::on_ready(const ServerInfo& server) {
  if (policy_.on_ready) policy_.on_ready(server);
  connected_ = true;
  trouble_.reset();
  wire_.scripts.clear();
  bytes_queued_ = bytes_written_ = 0;
  quiet_since_ = Clock::now();
  review();
}

void Lane::on_closed(const Error& cause) {
  connected_ = false;
  drop_connection_by_ = never;
  inbox_.set_gathering(false);
  window_ = {};
  local_ = false;
  Requests again;
  for (Request& request : withdraw(in_flight_)) std::move(request).lost(cause, again);
  for (Request& request : std::exchange(again, {})) {
    // A pop that rode behind a blocking command is recovered where a shutdown waits for it.
    if (request.first().receipt) {
      router_.reroute(std::move(request));
    } else {
      inbox_.add_load(request.load());
      again.push_back(std::move(request));
    }
  }
  prepend(unsent_, again);
  prepend(unsent_, refused_);

  report_trouble(cause);
  if (policy_.on_closed) policy_.on_closed(cause);
  if (!retired_) router_.suspect_layout();
  if (policy_.in_use()) open();
  pump();
}

void Lane::report_trouble(const Error& cause) {
  trouble_ = Error(Errc::unreachable, cause.what());
  if (standby_ || cause.errc() == Errc::unreachable || cause.errc() == Errc::protocol_error) return;
  collect();
  for (Request& request : unsent_) {
    const Call& call = request.first();
    if (!call.chore || call.command().route == Route::pinned) {
      request.give_up(cause.errc(), cause.what());
    }
  }
  expire_calls(Clock::now());
}

void Lane::reconnect() {
  if (!connection_ || !connection_->ready()) return;
  drop_connection_by_ = std::min(drop_connection_by_, Clock::now() + farewell);
  timer_.fire_by(Instant());
}

void Lane::set_retired(bool retired) {
  if (std::exchange(retired_, retired) == retired) return;
  if (retired && connection_ && !connection_->ready()) connection_->close();
  if (retired) reconnect();
  pump();
}

void Lane::evacuate() {
  for (Requests* requests : {&refused_, &deferred_, &unsent_}) {
    for (Request& request : withdraw(*requests)) router_.reroute(std::move(request));
  }
}

void Lane::close() {
  inbox_.close();
  collect();
  timer_.cancel();
  if (connection_) connection_->close();
  connection_.reset();
  connected_ = false;
  for (Requests* requests : {&in_flight_, &refused_, &deferred_, &unsent_}) {
    for (Request& request : withdraw(*requests)) {
      request.give_up(Errc::shut_down, explain_refusal(Errc::shut_down));
    }
  }
}

// ---- Time

void Lane::review() {
  inbox_.set_gathering(false);
  const Instant now = Clock::now();
  if (now >= next_deadline_) expire_calls(now);
  resume_refused(now);
  if (connection_ && connection_->ready()) timer_.fire_by(watch_connection(now));
  pump();
}

void Lane::expire_calls(Instant now) {
  const Error late(Errc::timeout, "no reply came within the timeout");
  const Error& stuck = trouble_ ? *trouble_ : late;
  Instant next = never;
  for (Request& request : in_flight_) {
    next = std::min(next, request.expire(now, late.errc(), late.what()));
  }
  for (Requests* requests : {&refused_, &deferred_, &unsent_}) {
    for (Request& request : *requests) {
      next = std::min(next, request.expire(now, stuck.errc(), stuck.what()));
    }
    std::erase_if(*requests, [&](const Request& request) {
      const bool spent = !request.needed(now);
      if (spent) inbox_.remove_load(request.load());
      return spent;
    });
  }
  // The longer the backlog, the less often it is walked.
  next_deadline_ = std::max(next, now + static_cast<Nanoseconds::rep>(inbox_.under_way()) * 200ns);
}

// Drops a connection that is dead, unused or to be replaced. Returns when to look again.
Instant Lane::watch_connection(Instant now) {
  const Config& config = engine_.config;
  if (drop_connection_by_ != never) {
    if (!in_flight_.empty() && now < drop_connection_by_) return drop_connection_by_;
    connection_->fail(Error(Errc::unreachable, "the server's role or address has changed"));
    return never;
  }
  const Nanoseconds patience = policy_.patience.value_or(config.timeout.nanoseconds());
  if (!in_flight_.empty()) {
    const Instant limit = std::max(quiet_since_ + patience, in_flight_.front().latest_deadline());
    if (now < limit)
      return std::min(limit, now + std::min(patience, config.idle_timeout.nanoseconds()));
    connection_->fail(Error(Errc::unreachable, "the server has gone silent"));
    return never;
  }

  const Nanoseconds heartbeat = config.heartbeat_interval.nanoseconds();
  if (!policy_.in_use()) {
    const Instant limit = quiet_since_ + config.idle_timeout.nanoseconds();
    if (now < limit || !idle()) return std::max(std::min(limit, now + heartbeat), now + 1ms);
    connection_->close();
    connected_ = false;
    return never;
  }
  if (now < quiet_since_ + heartbeat) return quiet_since_ + heartbeat;
  send(CallBuilder(make_scope(engine_, plain_command, {}), ping).build(), now + patience);
  return now + std::min(heartbeat, patience);
}

}  // namespace redgrid::detail
