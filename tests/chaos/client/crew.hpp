#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

#include "chaos/client/workload.hpp"

namespace redgrid::chaos {

/// The threads of a client process. They begin at rest.
class Crew {
 public:
  Crew(const Site& site, const std::vector<Workload>& chosen, std::uint32_t seed);

  void work(int round);
  /// Returns once every thread has shown that it works again, and has stopped. If one does not,
  /// records that and gives false.
  bool rest();
  /// Runs `Workload::inspect` or `Workload::audit` of each workload, which must be at rest.
  bool visit(void (*Workload::*duty)(Worker&));

 private:
  struct Member {
    Workload workload;
    Worker worker;
    bool leads = false;
    bool busy = false;
    std::jthread thread{};
  };

  void run(Member& member, const std::stop_token& stop);
  void work_until_rest(Member& member);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool resting_ = true;
  std::list<Member> members_;
};

}  // namespace redgrid::chaos
