#include "executor/lane.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <iterator>
#include <utility>

#include <redgrid/detail/cork.hpp>

#include "core/text.hpp"
#include "executor/command_meters.hpp"

namespace redgrid::detail {
namespace {

// A long run goes out in parts, so that the server works while the rest is being written.
constexpr std::size_t part_bytes = std::size_t{16} * 1024;
// Calls stop waiting for a reply that is this late.
constexpr auto longest_gathering = 2ms;
// From this many blocked threads on, two smaller writes that overlap beat one.
constexpr std::size_t worth_halving = 12;
// The same for Asio handlers, which cost far less each.
constexpr std::size_t worth_halving_handlers = 160;
// After answering this many callers at once, the I/O thread will be needed again in a moment.
constexpr std::size_t worth_staying_up = 16;

// Whether a good share of the blocked threads has gathered, and all the others await replies.
bool all_gathered(std::size_t gathered, std::size_t under_way, std::size_t callers) {
  return callers >= worth_halving && 3 * gathered >= callers && gathered + under_way == callers;
}

constexpr Command ping{.name = "PING", .route = Route::pinned, .own_keys = true};

// Calls of blocked threads have no order among themselves, so like ones may meet and merge.
void bring_like_calls_together(std::vector<Ref<Call>>& calls) {
  const auto likeness = [](const Ref<Call>& call) {
    return std::pair(std::bit_cast<std::uintptr_t>(&call->command()), call->target().slot);
  };
  for (auto rest = calls.begin(); rest != calls.end();) {
    const auto first = std::ranges::find_if(rest, calls.end(), &Call::blocks_caller);
    rest = std::ranges::find_if_not(first, calls.end(), &Call::blocks_caller);
    if (!std::ranges::is_sorted(first, rest, {}, likeness)) {
      std::ranges::stable_sort(first, rest, {}, likeness);
    }
  }
}

void prepend(std::deque<Request>& to, std::deque<Request>& from) {
  to.insert(to.begin(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
  from.clear();
}

}  // namespace

Lane::Lane(Engine& engine, Router& router, std::optional<Endpoint> endpoint, LanePolicy policy)
    : engine_(engine),
      router_(router),
      meter_(engine.service<CommandMeters>().lanes),
      policy_(std::move(policy)),
      standby_(endpoint && endpoint->role == Endpoint::Role::replica),
      timer_(engine.loop, [this] { review(); }) {
  if (endpoint) connection_.emplace(engine, std::move(*endpoint), static_cast<Handler&>(*this));
}

// ---- Taking calls in

void Lane::submit(Ref<Call> call) { admit(std::span(&call, 1)); }

void Lane::submit(std::span<const Ref<Call>> calls) { admit(calls); }

void Lane::admit(auto calls) {
  const Config& config = engine_.config;
  std::unique_lock lock(mutex_);
  const bool full = calls_ + inbox_.size() >= config.max_backlog ||
                    bytes_ + inbox_bytes_ >= config.max_backlog_bytes;
  if (closed_ || (full && !calls[0]->chore)) {
    const Errc code = closed_ ? Errc::shut_down : Errc::backlog_full;
    lock.unlock();
    for (const auto& call : calls) {
      call->give_up(code,
                    code == Errc::shut_down
                        ? explain_refusal(code)
                        : "too many calls wait for the server; slow down or raise max_backlog");
    }
    return;
  }
  for (auto& call : calls) {
    inbox_bytes_ += call->size();
    inbox_.push_back(std::move(call));
  }
  inbox_used_.store(true, std::memory_order_release);
  if (scheduled_) return;
  if (Cork::active()) {
    schedule_at_uncorking(lock);
  } else if (!gathering_ || inbox_bytes_ >= part_bytes ||
             all_gathered(inbox_.size(), calls_, router_.blocked_callers())) {
    schedule(lock);
  }
}

Request::Load Lane::backlog() {
  const std::scoped_lock lock(mutex_);
  return {calls_ + inbox_.size(), bytes_ + inbox_bytes_};
}

Ref<Call> Lane::send(const PendingCall& pending, Instant deadline) {
  Ref<Call> call(&pending.call());
  call->hush();
  call->chore = true;
  call->deadline = deadline;
  submit(call);
  return call;
}

void Lane::submit(Request request) {
  std::unique_lock lock(mutex_);
  if (closed_) {
    lock.unlock();
    request.give_up(Errc::shut_down, explain_refusal(Errc::shut_down));
    return;
  }
  add_load(request.load());
  returned_.push_back(std::move(request));
  schedule(lock);
}

void Lane::schedule(std::unique_lock<BriefMutex>& lock) {
  if (std::exchange(scheduled_, true)) return;
  lock.unlock();
  engine_.loop.post([this] { pump(); });
}

void Lane::schedule_at_uncorking(std::unique_lock<BriefMutex>& lock) {
  scheduled_ = corked_ = true;
  lock.unlock();
  const auto alarm = engine_.loop.set_alarm(Clock::now() + longest_gathering, [this] { pump(); });
  Cork::hold([this, alarm, engine = engine_.shared_from_this()] {
    engine->loop.cancel_alarm(alarm);
    engine->loop.post([this] { pump(); });
  });
}

// If nearly all the callers wait for one write, client and server would take turns at being idle.
// Half of them go now and half with its reply, and from then on they alternate.
std::size_t Lane::calls_to_take() const {
  const std::size_t calls = inbox_.size();
  const std::size_t callers = router_.blocked_callers();
  const bool threads_in_step =
      calls >= worth_halving && calls <= callers && 4 * calls > 3 * callers;
  const bool handlers_in_step = corked_ && calls >= worth_halving_handlers;
  if (!(threads_in_step || handlers_in_step) || !in_flight_.empty() || !window_.near()) {
    return calls;
  }
  // An atomic batch stays whole.
  std::size_t half = calls / 2;
  const std::uint64_t block = inbox_[half - 1]->block;
  while (block != 0 && half < calls && inbox_[half]->block == block) ++half;
  return half;
}

void Lane::collect(bool all) {
  std::vector<Request> returned;
  {
    const std::scoped_lock lock(mutex_);
    const auto taken = static_cast<std::ptrdiff_t>(all ? inbox_.size() : calls_to_take());
    collected_.swap(inbox_);
    std::move(collected_.begin() + taken, collected_.end(), std::back_inserter(inbox_));
    collected_.erase(collected_.begin() + taken, collected_.end());

    std::size_t bytes_left = 0;
    for (const auto& call : inbox_) bytes_left += call->size();
    add_load({collected_.size(), std::exchange(inbox_bytes_, bytes_left) - bytes_left});
    inbox_used_ = !inbox_.empty();
    returned.swap(returned_);
    scheduled_ = corked_ = false;
  }
  for (Request& request : returned) {
    next_deadline_ = Instant();
    unsent_.push_back(std::move(request));
  }
  if (router_.blocked_callers() > 2) bring_like_calls_together(collected_);
  const bool clustered = router_.clustered();
  for (Ref<Call>& call : collected_) {
    next_deadline_ = std::min(next_deadline_, call->deadline);
    gather(unsent_, std::move(call), clustered);
  }
  collected_.clear();
  timer_.fire_by(next_deadline_);
}

void Lane::add_load(Request::Load load) noexcept {
  calls_ += load.calls;
  bytes_ += load.bytes;
}

void Lane::remove_load(Request::Load load) noexcept {
  calls_ -= load.calls;
  bytes_ -= load.bytes;
}

Lane::Requests Lane::withdraw(Requests& requests) {
  for (const Request& request : requests) remove_load(request.load());
  return std::exchange(requests, {});
}

// ---- Writing

void Lane::pump() {
  collect(!connected_ || retired_);
  if (retired_ || (standby_ && !connected_)) {
    evacuate();
  } else if (connection_ && !unsent_.empty()) {
    connection_->open();
    if (connection_->writable() && refused_.empty() && drop_connection_by_ == never) write_some();
  }
  // Calls stay in the inbox only while a reply is due.
  if (inbox_used_ && !gathering_) end_gathering();
}

void Lane::write_some() {
  const Instant now = Clock::now();
  if (now >= next_deadline_) expire_calls(now);
  if (in_flight_.empty()) quiet_since_ = now;
  wire_.sharded_channels = router_.sharded_channels();

  while (!unsent_.empty() && out_.size() < part_bytes) {
    Request request = std::move(unsent_.front());
    unsent_.pop_front();
    if (!request.prepare()) {
      remove_load(request.load());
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
  if (window_.full() || (inbox_used_ && window_.near())) {
    gathering_ = true;
    timer_.fire_by(now + longest_gathering);
  }
  connection_->write(out_);
  if (window_.local()) engine_.loop.look_out(true);
}

void Lane::end_gathering() {
  gathering_ = false;
  std::unique_lock lock(mutex_);
  if (!inbox_.empty()) schedule(lock);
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
  const Verdict verdict = judge(reply);
  if (verdict == Verdict::answered || (verdict == Verdict::denied && !request.spans_objects())) {
    trouble_.reset();
    remove_load(request.load());
    if (request.load().calls >= worth_staying_up && window_.local()) engine_.loop.look_out(true);
    meter_.answered(request, reply, connection_->address(), quiet_since_);
    if (!policy_.on_answer || !policy_.on_answer(request, reply)) request.deliver(reply);
  } else {
    retry(std::move(request), verdict, reply);
  }
  if (reopened) end_gathering();
  if (in_flight_.empty() && (!refused_.empty() || drop_connection_by_ != never)) {
    timer_.fire_by(Instant());
  }
}

void Lane::retry(Request request, Verdict verdict, Reply& reply) {
  if (request.first().command().route == Route::pinned) {
    if (verdict == Verdict::moved) router_.suspect_layout();
    remove_load(request.load());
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
    remove_load(request.load());
    for (Request& single : request.separate()) {
      add_load(single.load());
      refused_.push_back(std::move(single));
    }
  } else if (standby_) {
    remove_load(request.load());
    router_.reroute(std::move(request));
  } else if (verdict == Verdict::busy) {
    refused_.push_back(std::move(request));
  } else if (redirected && request.refusals() % hops != 0) {
    remove_load(request.load());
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
      add_load(request.load());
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
  gathering_ = false;
  window_ = {};
  Requests again;
  for (Request& request : withdraw(in_flight_)) std::move(request).lost(cause, again);
  for (Request& request : std::exchange(again, {})) {
    // A pop that rode behind a blocking command is recovered where a shutdown waits for it.
    if (request.first().receipt) {
      router_.reroute(std::move(request));
    } else {
      add_load(request.load());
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
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
  }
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
  gathering_ = false;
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
      if (spent) remove_load(request.load());
      return spent;
    });
  }
  // The longer the backlog, the less often it is walked.
  next_deadline_ = std::max(next, now + static_cast<Nanoseconds::rep>(calls_) * 200ns);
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
