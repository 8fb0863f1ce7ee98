#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include <redgrid/config.hpp>
#include <redgrid/error.hpp>

#include "connection/buffer.hpp"
#include "core/engine.hpp"

namespace redgrid::detail {

/// A byte stream to a server: the only place that knows Asio's sockets. For the I/O thread only.
class Socket {
 public:
  /// Hears nothing after `close`, `release` or `on_failed`.
  class Listener {
   public:
    virtual void on_connected() = 0;
    virtual void on_received(std::string_view bytes) = 0;
    virtual void on_written(std::size_t bytes) = 0;
    /// The host's name no longer stands for the address that is connected.
    virtual void on_name_moved() = 0;
    virtual void on_failed(const Error& cause) = 0;

   protected:
    ~Listener() = default;
  };

  /// Begins to connect, with TLS if the engine's settings ask for it, and from then on to read.
  static std::shared_ptr<Socket> dial(Engine& engine, const Address& address, Listener& listener);

  virtual ~Socket() = default;

  /// Takes the bytes and leaves an empty buffer. Requires `!writing()`.
  virtual void write(WriteBuffer& bytes) = 0;
  [[nodiscard]] virtual bool writing() const = 0;
  virtual void close() = 0;
  /// Gives up the descriptor of a plain socket, still connected.
  virtual int release() = 0;
};

}  // namespace redgrid::detail
