#include "connection/socket.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/ssl/error.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <fcntl.h>

#include "connection/tls.hpp"

namespace redgrid::detail {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Protocol = asio::generic::stream_protocol;
using Tcp = asio::ip::tcp;
using PlainSocket = asio::basic_stream_socket<Protocol, asio::io_context::executor_type>;
using Found = Tcp::resolver::results_type;

class AsioSocket final : public Socket, public std::enable_shared_from_this<AsioSocket> {
 public:
  AsioSocket(Engine& engine, Address address, Listener& listener)
      : engine_(engine),
        address_(std::move(address)),
        listener_(&listener),
        resolver_(engine.loop.context()),
        socket_(engine.loop.context()),
        dns_timer_(engine.loop, [this] { check_name(); }),
        turn_timer_(engine.loop, [this] { socket_.cancel(); }) {}

  void dial() {
    if (engine_.config.tls)
      tls_.emplace(socket_, engine_.service<Tls>().new_session(address_.host));
    error_code not_numeric;
    const auto ip = asio::ip::make_address(address_.host, not_numeric);
    if (address_.is_unix_socket()) {
      candidates_.emplace_back(asio::local::stream_protocol::endpoint(address_.host));
    } else if (!not_numeric) {
      candidates_.emplace_back(Tcp::endpoint(ip, address_.port));
    } else {
      resolve(step([this](const Found& found) {
        for (const auto& entry : found) candidates_.emplace_back(entry.endpoint());
        dns_timer_.fire_by(deadline_after(engine_.config.dns_interval));
        connect();
      }));
      return;
    }
    connect();
  }

  void write(WriteBuffer& bytes) override {
    std::swap(outgoing_, bytes);
    write_from(0);
  }

  [[nodiscard]] bool writing() const override { return outgoing_.size() != 0; }

  void close() override {
    detach();
    error_code ignored;
    // A forked child may hold the descriptor too, so closing alone would not end the connection.
    socket_.shutdown(PlainSocket::shutdown_both, ignored);
    socket_.close(ignored);
  }

  int release() override {
    detach();
    return socket_.release();
  }

 private:
  // Makes a handler that keeps the socket alive, and goes on only while all is well.
  template <class Next>
  struct Step {
    void operator()(const error_code& error, auto&&... results) const {
      if (self->listener_ == nullptr) return;
      if (error) {
        self->fail(error);
      } else {
        next(results...);
      }
    }
    std::shared_ptr<AsioSocket> self;
    Next next;
  };

  template <class Next>
  Step<Next> step(Next next) {
    return {shared_from_this(), next};
  }

  void detach() {
    listener_ = nullptr;
    resolver_.cancel();
    dns_timer_.cancel();
    turn_timer_.cancel();
  }

  void fail(const error_code& error) {
    const Error cause = explain(error);
    Listener* listener = listener_;
    close();
    listener->on_failed(cause);
  }

  [[nodiscard]] Error explain(const error_code& error) {
    if (error == asio::error::eof || error == asio::ssl::error::stream_truncated) {
      return {Errc::unreachable, "closed by the server"};
    }
    if (error.category() != asio::error::get_ssl_category()) {
      return {Errc::unreachable, error.message()};
    }
    const std::string rejection = engine_.service<Tls>().rejection(tls_->native_handle());
    return {Errc::tls_failed, rejection.empty() ? "TLS failed: " + error.message() : rejection};
  }

  void resolve(auto handler) {
    resolver_.async_resolve(address_.host, std::to_string(address_.port),
                            Tcp::resolver::numeric_service, std::move(handler));
  }

  // A failed lookup changes nothing: the address in use is still the best known.
  void check_name() {
    resolve([this, self = shared_from_this()](const error_code& error, const Found& found) {
      if (listener_ == nullptr) return;
      dns_timer_.fire_by(deadline_after(engine_.config.dns_interval));
      const auto in_use = [this](const auto& entry) {
        return Protocol::endpoint(entry.endpoint()) == candidates_.at(candidate_);
      };
      if (!error && std::none_of(found.begin(), found.end(), in_use)) listener_->on_name_moved();
    });
  }

  // Each address gets its share of the time, or a silent one would hide the others.
  void connect() {
    const bool last = candidate_ + 1 == candidates_.size();
    const auto shares = static_cast<Nanoseconds::rep>(candidates_.size());
    if (!last)
      turn_timer_.fire_by(Clock::now() + engine_.config.connect_timeout.nanoseconds() / shares);
    auto connected = [this, last, next = step([this] { secure(); })](error_code error) {
      turn_timer_.cancel();
      if (!error || listener_ == nullptr || last) return next(error);
      socket_.close(error);
      ++candidate_;
      connect();
    };
    socket_.async_connect(candidates_.at(candidate_), std::move(connected));
    ::fcntl(socket_.native_handle(), F_SETFD, FD_CLOEXEC);
  }

  void secure() {
    error_code not_tcp;
    socket_.set_option(Tcp::no_delay(true), not_tcp);
    socket_.set_option(asio::socket_base::keep_alive(true), not_tcp);
    if (tls_) {
      tls_->async_handshake(asio::ssl::stream_base::client, step([this] { begin(); }));
    } else {
      begin();
    }
  }

  void begin() {
    read();
    listener_->on_connected();
  }

  void read() {
    auto received = step([this](std::size_t size) {
      listener_->on_received({incoming_->data(), size});
      if (listener_ != nullptr) read();
    });
    const auto room = asio::buffer(*incoming_);
    tls_ ? tls_->async_read_some(room, std::move(received))
         : socket_.async_read_some(room, std::move(received));
  }

  void write_from(std::size_t offset) {
    auto written = step([this, offset](std::size_t size) {
      if (offset + size < outgoing_.size()) {
        write_from(offset + size);
      } else {
        recycle(outgoing_);
      }
      listener_->on_written(size);
    });
    const auto rest = asio::const_buffer(outgoing_.data(), outgoing_.size()) + offset;
    tls_ ? tls_->async_write_some(rest, std::move(written))
         : socket_.async_write_some(rest, std::move(written));
  }

  using ReadBuffer = std::array<char, std::size_t{64} * 1024>;

  Engine& engine_;
  Address address_;
  Listener* listener_;
  Tcp::resolver resolver_;
  PlainSocket socket_;
  std::optional<asio::ssl::stream<PlainSocket&>> tls_;
  std::vector<Protocol::endpoint> candidates_;
  std::size_t candidate_ = 0;
  Timer dns_timer_;
  Timer turn_timer_;
  std::unique_ptr<ReadBuffer> incoming_ = std::make_unique_for_overwrite<ReadBuffer>();
  WriteBuffer outgoing_;
};

}  // namespace

std::shared_ptr<Socket> Socket::dial(Engine& engine, const Address& address, Listener& listener) {
  auto socket = std::make_shared<AsioSocket>(engine, address, listener);
  socket->dial();
  return socket;
}

}  // namespace redgrid::detail
