#include "chaos/nemesis/client_faults.hpp"

#include <algorithm>

namespace redgrid::chaos {
namespace {

using testing::Proxy;

struct Network {
  /// The ways from one client to all servers, or from all clients to one master.
  std::vector<Proxy*> choose(Occasion& occasion) const {
    std::vector<Proxy*> chosen;
    if (occasion.dice.one_in(3)) {
      const std::uint16_t port = locate(occasion.dice.pick(occasion.objects));
      for (ClientProcess& client : clients) chosen.push_back(&client.proxies().at(port));
    } else {
      for (auto& [port, proxy] : occasion.dice.pick(clients).proxies()) chosen.push_back(&proxy);
    }
    return chosen;
  }

  /// A fault that lasts for a while.
  [[nodiscard]] auto outage(const std::function<void(Proxy&)>& harm) const {
    return [*this, harm](Occasion& occasion) {
      const std::vector<Proxy*> chosen = choose(occasion);
      for (Proxy* proxy : chosen) harm(*proxy);
      occasion.linger();
      for (Proxy* proxy : chosen) {
        proxy->heal();
        proxy->delay_replies({});
      }
      return true;
    };
  }

  /// A fault that waits for the next commands on several objects.
  template <class Trap>
  auto ambush(Trap (Proxy::*arm)(std::string), void (*release)(const Trap&)) const {
    return [*this, arm, release](Occasion& occasion) {
      std::vector<Trap> traps;
      for (int i = 0; i < 8; ++i) {
        const std::string& object = occasion.dice.pick(occasion.objects);
        traps.push_back((occasion.dice.pick(clients).proxies().at(locate(object)).*arm)(object));
      }
      occasion.linger();
      std::ranges::for_each(traps, release);
      return std::ranges::any_of(traps, &Trap::triggered);
    };
  }

  std::vector<ClientProcess>& clients;
  Locate locate;
};

}  // namespace

std::vector<Fault> client_faults(std::vector<ClientProcess>& clients, const Locate& locate) {
  const auto pause = [&clients](Occasion& occasion) {
    testing::Process& process = occasion.dice.pick(clients).process();
    process.pause();
    occasion.linger();
    process.resume();
    return true;
  };
  const auto kill = [&clients](Occasion&) {
    clients.back().replace();
    return true;
  };
  const auto refuse = [](Proxy& proxy) {
    proxy.refuse_connections();
    proxy.close_connections();
  };
  const auto delay = [](Proxy& proxy) { proxy.delay_replies(std::chrono::milliseconds(400)); };
  const auto nothing = +[](const testing::Fault&) {};
  const auto release = +[](const testing::HeldReply& reply) { reply.release(); };
  const auto deliver =
      +[](const testing::HeldRequest& request) { static_cast<void>(request.deliver({})); };

  const Network network{clients, locate};
  return {{"client paused", pause},
          {"client killed", kill},
          {"network cut", network.outage(&Proxy::cut)},
          {"connections silenced", network.outage(&Proxy::cut_existing)},
          {"connections refused", network.outage(refuse)},
          {"replies delayed", network.outage(delay)},
          {"replies dropped", network.ambush(&Proxy::drop_reply, nothing)},
          {"replies held back", network.ambush(&Proxy::hold_reply, release)},
          {"requests cut short", network.ambush(&Proxy::close_mid_request, nothing)},
          {"requests delivered late", network.ambush(&Proxy::hold_request, deliver)}};
}

}  // namespace redgrid::chaos
