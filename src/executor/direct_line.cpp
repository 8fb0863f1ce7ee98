#include "executor/direct_line.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace redgrid::detail {
namespace {

bool would_block() { return errno == EAGAIN || errno == EINTR; }

[[noreturn]] void throw_lost(bool by_server) {
  throw Error(Errc::unreachable,
              by_server ? "closed by the server" : std::generic_category().message(errno));
}

}  // namespace

DirectLine::DirectLine(Engine& engine, Router& router, Endpoint endpoint, Lane& fallback)
    : engine_(engine),
      router_(router),
      fallback_(fallback),
      opener_(engine, std::move(endpoint), *this),
      idle_timer_(engine.loop, [this] { close_if_idle(); }) {}

DirectLine::~DirectLine() { close_descriptor(); }

bool DirectLine::try_run(Call& call, Instant now) {
  State seen = State::free;
  if (!state_.compare_exchange_strong(seen, State::busy)) {
    if (seen == State::absent && state_.compare_exchange_strong(seen, State::opening)) {
      engine_.loop.post([this] {
        if (state_ == State::opening) opener_.open();
      });
    }
    return false;
  }
  const auto leave = [this](State next) {
    if (next == State::absent) close_descriptor();
    State busy = State::busy;
    state_.compare_exchange_strong(busy, next);
  };
  // Nobody watches an idle line, and a write sent into a closed one would be in doubt.
  if (now - last_used_.exchange(now, std::memory_order_relaxed) > 1ms && !still_open()) {
    leave(State::absent);
    return false;
  }

  Request request{Ref<Call>(&call)};
  if (!request.prepare()) {
    leave(State::free);
    return true;
  }
  try {
    Reply reply = exchange(request, call.deadline);
    const Verdict verdict = judge(reply);
    if (verdict == Verdict::no_script) wire_.scripts.clear();
    leave(verdict == Verdict::wrong_role ? State::absent : State::free);
    if (verdict == Verdict::answered) {
      request.deliver(reply);
    } else {
      request.refused();
      fallback_.submit(std::move(request));
    }
  } catch (const Error& cause) {
    leave(State::absent);
    if (cause.errc() == Errc::timeout) request.give_up(cause.errc(), cause.what());
    const std::string lost = "lost the connection to " + opener_.address().to_string() + ": ";
    std::deque<Request> again;
    std::move(request).lost(Error(cause.errc(), lost + cause.what()), again);
    for (Request& repeated : again) fallback_.submit(std::move(repeated));
  }
  return true;
}

Reply DirectLine::exchange(Request& request, Instant deadline) {
  recycle(out_);
  wire_.sharded_channels = router_.sharded_channels();
  request.write(out_, wire_);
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
  for (;;) {
    await(POLLIN, deadline);
    const auto size = ::recv(descriptor_, incoming_->data(), incoming_->size(), MSG_DONTWAIT);
    if (size < 0 && would_block()) continue;
    if (size <= 0) throw_lost(size == 0);
    std::string_view bytes(incoming_->data(), static_cast<std::size_t>(size));
    if (Reply* reply = parser_.next(bytes)) return std::move(*reply);
  }
}

void DirectLine::await(short event, Instant deadline) const {
  pollfd watched{descriptor_, event, 0};
  for (;;) {
    const auto left = std::chrono::ceil<Milliseconds>(deadline - Clock::now());
    if (left <= 0ms) throw Error(Errc::timeout, "no reply came within the timeout");
    if (::poll(&watched, 1, static_cast<int>(std::min<Milliseconds>(left, 1h).count())) > 0) return;
  }
}

bool DirectLine::still_open() const {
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

void DirectLine::drop_if_free() {
  State free = State::free;
  if (!state_.compare_exchange_strong(free, State::busy)) return;
  close_descriptor();
  state_ = State::absent;
}

void DirectLine::drop() {
  drop_if_free();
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
