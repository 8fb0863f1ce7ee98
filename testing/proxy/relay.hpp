#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "os/port_reservation.hpp"
#include "proxy/faults.hpp"
#include "proxy/link.hpp"
#include "proxy/wakeup.hpp"

namespace redgrid::testing::detail {

/// The proxy's thread, which alone touches the sockets and the faults.
class Relay {
 public:
  /// What `control` may change.
  struct State {
    Faults faults;
    std::list<Link> links;
    std::size_t accepted = 0;
    bool cut_new_links = false;
    bool refusing = false;
  };

  explicit Relay(std::uint16_t target_port);

  [[nodiscard]] std::uint16_t port() const { return reservation_.port(); }

  /// Runs `change` on the thread, after a turn for the traffic that was sent before this call,
  /// and returns once it is in effect.
  void control(const std::function<void(State&)>& change);
  /// Adds a rule.
  std::shared_ptr<Rule> arm(Rule::Action action, std::string bytes);

 private:
  void run(const std::stop_token& stop);
  void await_work() const;
  void advance();
  void update_listener();

  const std::uint16_t target_port_;
  const PortReservation reservation_;
  const std::shared_ptr<const Wakeup> wakeup_ = std::make_shared<Wakeup>();
  Socket listener_;
  State state_;

  std::mutex mutex_;
  std::vector<std::packaged_task<void()>> controls_;
  std::jthread thread_;
};

}  // namespace redgrid::testing::detail
