#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "chaos/nemesis/client_process.hpp"
#include "chaos/nemesis/deployment.hpp"

namespace redgrid::chaos {

/// Strikes the servers with one hand and the clients with the other, so that faults overlap.
class Nemesis {
 public:
  Nemesis(const Script& script, Deployment& deployment, std::vector<ClientProcess>& clients,
          Recorder& history);

  /// Strikes until `end`, repairs everything, and says how many faults there were.
  int rage(Time end);

 private:
  /// It plays its faults as a deck of cards, so every kind comes up soon.
  struct Hand {
    Occasion occasion;
    std::vector<Fault> deck;
    std::vector<Fault> unplayed{};
  };

  static bool play(Hand& hand);
  void locate_objects();

  Deployment& deployment_;
  std::mutex mutex_;
  /// Noted between the servers' faults, when they can be asked.
  std::map<std::string, std::uint16_t> homes_;
  Hand on_servers_;
  Hand on_clients_;
};

}  // namespace redgrid::chaos
