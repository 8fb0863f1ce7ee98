#include "chaos/nemesis/nemesis.hpp"

#include <future>
#include <thread>

#include "chaos/nemesis/client_faults.hpp"

namespace redgrid::chaos {

Nemesis::Nemesis(const Script& script, Deployment& deployment, std::vector<ClientProcess>& clients,
                 Recorder& history)
    : deployment_(deployment),
      on_servers_{
          {Dice(script.seed, script.deployment + " servers"), history, clients.front().workloads()},
          deployment.faults()},
      on_clients_{
          {Dice(script.seed, script.deployment + " clients"), history, clients.front().workloads()},
          client_faults(clients, [this](const std::string& object) {
            const std::scoped_lock lock(mutex_);
            return homes_.at(object);
          })} {
  locate_objects();
}

int Nemesis::rage(Time end) {
  auto client_faults = std::async(std::launch::async, [&] {
    int struck = 0;
    while (now() < end) struck += play(on_clients_) ? 1 : 0;
    return struck;
  });
  int struck = 0;
  while (now() < end) {
    struck += play(on_servers_) ? 1 : 0;
    deployment_.settle();
    locate_objects();
  }
  return struck + client_faults.get();
}

bool Nemesis::play(Hand& hand) {
  Dice& dice = hand.occasion.dice;
  if (hand.unplayed.empty()) hand.unplayed = hand.deck;
  std::swap(dice.pick(hand.unplayed), hand.unplayed.back());
  const Fault fault = hand.unplayed.back();
  hand.unplayed.pop_back();

  std::this_thread::sleep_for(dice.millis(1000, 3000));
  Event event{.kind = Kind::fault, .object = std::string(fault.kind)};
  if (!fault.strike(hand.occasion)) return false;
  event.end = now();
  hand.occasion.history.record(event);
  return true;
}

void Nemesis::locate_objects() {
  for (const std::string& object : on_servers_.occasion.objects) {
    const std::uint16_t port = deployment_.master_of(object).port();
    const std::scoped_lock lock(mutex_);
    homes_[object] = port;
  }
}

}  // namespace redgrid::chaos
