#include "connection/connection.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace redgrid::detail {

Connection::Connection(Engine& engine, Endpoint endpoint, Handler& handler)
    : engine_(engine),
      endpoint_(std::move(endpoint)),
      handler_(handler),
      timer_(engine.loop, [this] { on_timer(); }) {}

void Connection::open() {
  if (state_ != State::closed) return;
  state_ = State::pausing;
  timer_.fire_by(next_attempt_);
}

void Connection::open_now() {
  next_attempt_ = Instant();
  open();
}

void Connection::on_timer() {
  if (state_ != State::pausing) {
    fail(Error(Errc::unreachable, "no answer in time"));
    return;
  }
  state_ = State::dialling;
  next_attempt_ = Clock::now() + pause_after(engine_.config.reconnect_delay, ++failures_);
  timer_.fire_by(deadline_after(engine_.config.connect_timeout));

  const Config& config = engine_.config;
  const bool sentinel = endpoint_.role == Endpoint::Role::sentinel;
  if (const auto& source = sentinel ? config.sentinel.credentials : config.credentials) {
    fetch_login(source);
  } else if (sentinel) {
    dial({config.sentinel.username, config.sentinel.password});
  } else {
    dial({config.username, config.password});
  }
}

// On the pool that always has a thread, because every callback may be waiting for this connection.
void Connection::fetch_login(const CredentialsSource& source) {
  attempt_ = std::make_shared<Connection*>(this);
  engine_.signals.post([engine = engine_.shared_from_this(), &source, server = address(),
                        attempt = std::weak_ptr(attempt_)] {
    std::optional<Credentials> login;
    try {
      login = source(server);
    } catch (...) {  // what it says may hold a secret
    }
    engine->loop.post([attempt, login = std::move(login)] {
      const auto connection = attempt.lock();
      if (!connection) return;
      if (login) return (*connection)->dial(*login);
      (*connection)->fail(Error(Errc::auth_failed, "the credentials callback threw"));
    });
  });
}

void Connection::dial(Credentials login) {
  login_ = std::move(login);
  parser_.reset();
  try {
    socket_ = Socket::dial(engine_, address(), *this);
  } catch (const Error& error) {
    fail(error);
  } catch (const std::exception& error) {
    fail(Error(Errc::unreachable, error.what()));
  }
}

void Connection::close() {
  state_ = State::closed;
  timer_.cancel();
  attempt_.reset();
  if (socket_) std::exchange(socket_, nullptr)->close();
}

void Connection::fail(const Error& cause) {
  const char* what = ready() ? "lost the connection to" : "cannot connect to";
  close();
  handler_.on_closed(
      Error(cause.errc(), fmt::format("{} {}: {}", what, address().to_string(), cause.what())));
}

int Connection::release() {
  const int descriptor = std::exchange(socket_, nullptr)->release();
  close();
  return descriptor;
}

void Connection::on_connected() {
  state_ = State::greeting;
  // A connection that is silent from the start is as dead as one that falls silent.
  timer_.fire_by(deadline_after(std::max<Duration>(engine_.config.timeout, 1s)));
  WriteBuffer out;
  greeting_.emplace(engine_.config, endpoint_.role, std::exchange(login_, {}), out);
  socket_->write(out);
}

void Connection::on_received(std::string_view bytes) {
  const std::shared_ptr<Socket> socket = socket_;
  if (ready()) handler_.on_traffic();
  try {
    while (socket_ == socket) {
      Reply* reply = parser_.next(bytes);
      if (reply == nullptr) break;
      if (ready()) {
        handler_.on_reply(*reply);
      } else if (greeting_->accept(*reply)) {
        become_ready();
      }
    }
  } catch (const Error& error) {
    fail(error);
  }
}

void Connection::become_ready() {
  const Mode mode = engine_.config.mode;
  if (greeting_->server().clustered && mode != Mode::cluster) {
    throw Error(Errc::invalid_config, "it is part of a cluster; set Config::mode to Mode::cluster");
  }
  if (greeting_->server().sentinel && mode != Mode::sentinel) {
    throw Error(Errc::invalid_config, "it is a Sentinel; set Config::mode to Mode::sentinel");
  }
  state_ = State::ready;
  failures_ = 0;
  timer_.cancel();
  handler_.on_ready(greeting_->server());
}

void Connection::on_written(std::size_t bytes) {
  if (ready()) handler_.on_written(bytes);
}

}  // namespace redgrid::detail
