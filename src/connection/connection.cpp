#include "connection/connection.hpp"

#include <utility>

#include <fmt/core.h>

namespace redgrid::detail {

Connection::Connection(Engine& engine, Address address, Handler& handler)
    : engine_(engine),
      address_(std::move(address)),
      handler_(handler),
      timer_(engine.loop, [this] { on_timer(); }) {}

void Connection::open() {
  if (state_ != State::closed) return;
  state_ = State::pausing;
  timer_.fire_by(next_attempt_);
}

void Connection::on_timer() {
  if (state_ != State::pausing) {
    on_failed("no answer within connect_timeout");
    return;
  }
  state_ = State::dialling;
  next_attempt_ = Clock::now() + pause_after(engine_.config.reconnect_delay, ++failures_);
  timer_.fire_by(deadline_after(engine_.config.connect_timeout));
  parser_.reset();
  socket_ = Socket::dial(engine_, address_, *this);
}

void Connection::close() {
  state_ = State::closed;
  timer_.cancel();
  if (socket_) std::exchange(socket_, nullptr)->close();
}

void Connection::fail(const Error& cause) {
  const char* what = ready() ? "lost the connection to" : "cannot connect to";
  close();
  handler_.on_closed(
      Error(cause.errc(), fmt::format("{} {}: {}", what, address_.to_string(), cause.what())));
}

int Connection::release() {
  const int descriptor = std::exchange(socket_, nullptr)->release();
  close();
  return descriptor;
}

void Connection::on_connected() {
  state_ = State::greeting;
  WriteBuffer out;
  greeting_.emplace(engine_.config, out);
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
  state_ = State::ready;
  failures_ = 0;
  timer_.cancel();
  handler_.on_ready(greeting_->server());
}

void Connection::on_written(std::size_t bytes) {
  if (ready()) handler_.on_written(bytes);
}

void Connection::on_failed(std::string_view cause) {
  fail(Error(Errc::unreachable, std::string(cause)));
}

}  // namespace redgrid::detail
