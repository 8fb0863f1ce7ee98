#include "connection/socket.hpp"

#include <array>
#include <string>
#include <utility>
#include <vector>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <fcntl.h>

namespace redgrid::detail {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Protocol = asio::generic::stream_protocol;
using Tcp = asio::ip::tcp;

class AsioSocket final : public Socket, public std::enable_shared_from_this<AsioSocket> {
 public:
  AsioSocket(Engine& engine, Listener& listener)
      : listener_(&listener), resolver_(engine.loop.context()), socket_(engine.loop.context()) {}

  void dial(const Address& address) {
    error_code not_numeric;
    const auto ip = asio::ip::make_address(address.host, not_numeric);
    if (address.is_unix_socket()) {
      candidates_.emplace_back(asio::local::stream_protocol::endpoint(address.host));
    } else if (!not_numeric) {
      candidates_.emplace_back(Tcp::endpoint(ip, address.port));
    } else {
      resolve(address);
      return;
    }
    connect(0);
  }

  void write(WriteBuffer& bytes) override {
    std::swap(outgoing_, bytes);
    write_from(0);
  }

  [[nodiscard]] bool writing() const override { return outgoing_.size() != 0; }

  void close() override {
    listener_ = nullptr;
    resolver_.cancel();
    error_code ignored;
    // A forked child may hold the descriptor too, so closing alone would not end the connection.
    socket_.shutdown(Protocol::socket::shutdown_both, ignored);
    socket_.close(ignored);
  }

  int release() override {
    listener_ = nullptr;
    return socket_.release();
  }

 private:
  // Makes a handler that keeps the socket alive, and goes on only while all is well.
  template <class Next>
  auto step(Next next) {
    return [self = shared_from_this(), next](const error_code& error, auto&&... results) {
      if (self->listener_ == nullptr) return;
      if (error) {
        self->fail(error);
      } else {
        next(results...);
      }
    };
  }

  void fail(const error_code& error) {
    Listener* listener = listener_;
    close();
    listener->on_failed(error == asio::error::eof ? "closed by the server" : error.message());
  }

  void resolve(const Address& address) {
    resolver_.async_resolve(address.host, std::to_string(address.port),
                            Tcp::resolver::numeric_service,
                            step([this](const Tcp::resolver::results_type& found) {
                              for (const auto& entry : found) {
                                candidates_.emplace_back(entry.endpoint());
                              }
                              connect(0);
                            }));
  }

  void connect(std::size_t candidate) {
    socket_.async_connect(
        candidates_.at(candidate),
        [this, candidate, next = step([this] { connected(); })](error_code error) {
          if (error && listener_ != nullptr && candidate + 1 < candidates_.size()) {
            socket_.close(error);
            connect(candidate + 1);
          } else {
            next(error);
          }
        });
    ::fcntl(socket_.native_handle(), F_SETFD, FD_CLOEXEC);
  }

  void connected() {
    error_code not_tcp;
    socket_.set_option(Tcp::no_delay(true), not_tcp);
    socket_.set_option(asio::socket_base::keep_alive(true), not_tcp);
    read();
    listener_->on_connected();
  }

  void read() {
    socket_.async_read_some(asio::buffer(*incoming_), step([this](std::size_t size) {
                              listener_->on_received({incoming_->data(), size});
                              if (listener_ != nullptr) read();
                            }));
  }

  void write_from(std::size_t offset) {
    socket_.async_write_some(asio::buffer(outgoing_.data(), outgoing_.size()) + offset,
                             step([this, offset](std::size_t size) {
                               if (offset + size < outgoing_.size()) {
                                 write_from(offset + size);
                               } else {
                                 recycle(outgoing_);
                               }
                               listener_->on_written(size);
                             }));
  }

  using ReadBuffer = std::array<char, std::size_t{64} * 1024>;

  Listener* listener_;
  Tcp::resolver resolver_;
  asio::basic_stream_socket<Protocol, asio::io_context::executor_type> socket_;
  std::vector<Protocol::endpoint> candidates_;
  std::unique_ptr<ReadBuffer> incoming_ = std::make_unique_for_overwrite<ReadBuffer>();
  WriteBuffer outgoing_;
};

}  // namespace

std::shared_ptr<Socket> Socket::dial(Engine& engine, const Address& address, Listener& listener) {
  auto socket = std::make_shared<AsioSocket>(engine, listener);
  socket->dial(address);
  return socket;
}

}  // namespace redgrid::detail
