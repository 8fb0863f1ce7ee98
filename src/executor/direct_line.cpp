#include "executor/direct_line.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include <boost/container/static_vector.hpp>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/look_out.hpp"
#include "executor/command_meters.hpp"

namespace redgrid::detail {
namespace {

bool would_block() { return errno == EAGAIN || errno == EINTR; }

[[noreturn]] void throw_lost(bool by_server) {
  throw Error(Errc::unreachable,
              by_server ? "closed by the server" : std::generic_category().message(errno));
}

}  // namespace

DirectLine::DirectLine(Engine& engine, Router& router, Endpoint endpoint)
    : engine_(engine),
      router_(router),
      meter_(engine.service<CommandMeters>().add_meter()),
      opener_(engine, std::move(endpoint), *this),
      idle_timer_(engine.loop, [this] { close_if_idle(); }) {}

DirectLine::~DirectLine() { close_descriptor(); }

bool DirectLine::try_enter(Instant now) {
  State seen = State::free;
  if (!state_.compare_exchange_strong(seen, State::busy)) {
    if (seen == State::absent && state_.compare_exchange_strong(seen, State::opening)) {
      engine_.loop.post([this] {
        if (state_ == State::opening) opener_.open();
      });
    }
    return false;
  }
  // Nobody watches an idle line, and a write sent into a closed one would be in doubt.
  if (now - last_used_.exchange(now, std::memory_order_relaxed) > 1ms && !quiet()) {
    leave(State::absent);
    return false;
  }
  return true;
}

void DirectLine::leave(State next) {
  if (withdrawn_) next = State::absent;
  if (next == State::absent) close_descriptor();
  State busy = State::busy;
  state_.compare_exchange_strong(busy, next);
}

bool DirectLine::try_run(std::span<Call* const> calls, Instant now) {
  if (!try_enter(now)) return false;
  boost::container::static_vector<Request, max_calls> requests;
  recycle(out_);
  wire_.sharded_channels = router_.sharded_channels();
  for (Call* call : calls) {
    if (requests.emplace_back(Ref<Call>(call)).prepare()) {
      requests.back().write(out_, wire_);
      requests.back().written_at = now;
    } else {
      requests.pop_back();
    }
  }

  boost::container::static_vector<Reply, max_calls> replies;
  std::optional<Error> failure;
  try {
    const Instant deadline = calls.back()->deadline;
    send_all(deadline);
    recycle(out_);
    std::string_view bytes = spin_for_reply();
    for (Request& request : requests) {
      const Reply& reply = replies.emplace_back(read_answer(request, bytes, deadline));
      if (judge(reply) != Verdict::answered) continue;
      meter_.answered(request, reply, opener_.address(), Clock::now());
    }
  } catch (const Error& cause) {
    failure = cause;
  }
  const auto any_is = [&replies](Verdict verdict) {
    return std::ranges::contains(replies, verdict, judge);
  };
  if (any_is(Verdict::no_script)) wire_.scripts.clear();
  leave(failure || any_is(Verdict::wrong_role) ? State::absent : State::free);

  for (std::size_t i = 0; i < requests.size(); ++i) {
    if (i < replies.size()) {
      conclude(std::move(requests[i]), replies[i]);
    } else {
      conclude(std::move(requests[i]), *failure);
    }
  }
  return true;
}

void DirectLine::conclude(Request request, Reply& reply) {
  if (judge(reply) == Verdict::answered) return request.deliver(reply);
  request.refused();
  router_.reroute(std::move(request));
}

void DirectLine::conclude(Request request, const Error& cause) {
  if (cause.errc() == Errc::timeout) request.give_up(cause.errc(), cause.what());
  const std::string lost = "lost the connection to " + opener_.address().to_string() + ": ";
  std::deque<Request> again;
  std::move(request).lost(Error(cause.errc(), lost + cause.what()), again);
  for (Request& repeated : again) router_.reroute(std::move(repeated));
}

void DirectLine::send_all(Instant deadline) {
  for (std::size_t done = 0; done < out_.size();) {
    const auto sent =
        ::send(descriptor_, out_.data() + done, out_.size() - done, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0) {
      done += static_cast<std::size_t>(sent);
    } else if (would_block()) {
      await(POLLOUT, deadline);
    } else {
      throw_lost(false);
    }
  }
}

Reply DirectLine::read_answer(Request& request, std::string_view& bytes, Instant deadline) {
  for (;;) {
    Reply* reply = parser_.next(bytes);
    if (reply == nullptr) {
      await(POLLIN, deadline);
      bytes = receive();
    } else if (request.accept(*reply)) {
      return std::move(*reply);
    }
  }
}

std::string_view DirectLine::receive() {
  const auto size = ::recv(descriptor_, incoming_->data(), incoming_->size(), MSG_DONTWAIT);
  if (size < 0 && would_block()) return {};
  if (size <= 0) throw_lost(size == 0);
  return {incoming_->data(), static_cast<std::size_t>(size)};
}

// A server on this machine answers in about the time that sleeping and being woken takes. Where
// looking for the reply instead does not pay, it is soon tried only once in a thousand calls.
std::string_view DirectLine::spin_for_reply() {
  if (calls_until_spin_ > 0) {
    --calls_until_spin_;
    return {};
  }
  const Instant limit = Clock::now() + longest_look_out;
  std::string_view bytes;
  while (bytes.empty() && keep_looking(limit)) {
    if (!quiet()) bytes = receive();
  }
  spin_failures_ = bytes.empty() ? std::min(spin_failures_ + 1, 11U) : 0;
  calls_until_spin_ = (1U << spin_failures_) / 2 - (spin_failures_ > 0 ? 1 : 0);
  return bytes;
}

void DirectLine::await(short event, Instant deadline) const {
  pollfd watched{descriptor_, event, 0};
  for (;;) {
    const auto left = std::chrono::ceil<Milliseconds>(deadline - Clock::now());
    if (left <= 0ms) throw Error(Errc::timeout, "no reply came within the timeout");
    if (::poll(&watched, 1, static_cast<int>(std::min<Milliseconds>(left, 1h).count())) > 0) return;
  }
}

bool DirectLine::quiet() const {
  pollfd watched{descriptor_, POLLIN, 0};
  return ::poll(&watched, 1, 0) == 0;
}

void DirectLine::on_ready(const ServerInfo& /*server*/) {
  {
    const std::scoped_lock lock(descriptor_mutex_);
    descriptor_ = opener_.release();
  }
  wire_.scripts.clear();
  parser_.reset();
  last_used_ = Clock::now();
  withdrawn_ = false;
  state_ = State::free;
  close_if_idle();
}

void DirectLine::on_closed(const Error& /*cause*/) { state_ = State::absent; }

void DirectLine::close_if_idle() {
  const Instant now = Clock::now();
  const Instant limit = last_used_.load() + engine_.config.idle_timeout.nanoseconds();
  if (now >= limit) drop_if_free();
  if (state_ == State::free || state_ == State::busy) {
    idle_timer_.fire_by(std::max(limit, now + 100ms));
  }
}

void DirectLine::withdraw() {
  withdrawn_ = true;
  drop_if_free();
}

void DirectLine::drop_if_free() {
  State free = State::free;
  if (!state_.compare_exchange_strong(free, State::busy)) return;
  close_descriptor();
  state_ = State::absent;
}

void DirectLine::drop() {
  withdraw();
  const std::scoped_lock lock(descriptor_mutex_);
  if (descriptor_ >= 0) ::shutdown(descriptor_, SHUT_RDWR);
}

void DirectLine::close() {
  drop();
  state_ = State::closed;
  opener_.close();
  idle_timer_.cancel();
}

void DirectLine::close_descriptor() {
  const std::scoped_lock lock(descriptor_mutex_);
  if (descriptor_ < 0) return;
  ::shutdown(descriptor_, SHUT_RDWR);
  ::close(std::exchange(descriptor_, -1));
}

}  // namespace redgrid::detail
