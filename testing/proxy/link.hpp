#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include <poll.h>

#include "os/socket.hpp"
#include "proxy/faults.hpp"
#include "proxy/resp_scanner.hpp"
#include "proxy/stream.hpp"

namespace redgrid::testing::detail {

/// One client's connection through the proxy, and the faults on it.
class Link {
 public:
  Link(Socket client, std::uint16_t target_port, Faults& faults)
      : client_(std::move(client)), target_port_(target_port), faults_(&faults) {}

  /// Moves what can be moved without waiting.
  void advance();
  void set_cut(bool cut) { cut_ = cut; }

  [[nodiscard]] bool client_connected() const { return !requests_.ended(); }
  /// Whether both ends are due to be closed.
  [[nodiscard]] bool finished() const;
  /// What must happen on its sockets, or on the clock, before it can advance.
  [[nodiscard]] std::array<pollfd, 2> interests(Clock::time_point now) const;
  [[nodiscard]] Clock::time_point next_change(Clock::time_point now) const;

 private:
  [[nodiscard]] bool drops_traffic() const { return cut_ || lost_bytes_; }
  std::string_view take(RespScanner& scanner, std::string_view& bytes) const;

  void read_requests();
  void forward_request(std::shared_ptr<Rule> rule);
  void close_mid_request(Rule& rule);
  void close_client();
  void read_replies();

  Socket client_;
  std::optional<Socket> server_;
  std::uint16_t target_port_;
  Faults* faults_;

  Stream requests_;
  Stream replies_;
  RespScanner request_scanner_;
  RespScanner reply_scanner_;
  /// Whether the client speaks RESP, once it has sent a byte.
  std::optional<bool> speaks_resp_;
  /// The request being received. It is forwarded whole, when the rules have seen it.
  std::string request_;
  /// For each request whose reply has not begun, its rule or null.
  std::deque<std::shared_ptr<Rule>> unanswered_;
  /// Keeps the server's end open after the client's has closed.
  std::shared_ptr<Rule> held_request_;

  bool cut_ = false;
  bool lost_bytes_ = false;
};

}  // namespace redgrid::testing::detail
