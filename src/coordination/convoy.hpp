#pragma once

#include <vector>

#include "executor/call.hpp"

namespace redgrid::detail {

/// Lets a blocking caller send the first calls of the flows that it starts as one call of its own.
/// It can then do its own I/O, and those flows go on on its thread.
class Convoy {
 public:
  /// If it is `wanted`, collects this thread's calls of the script of `carrier`. That has to take
  /// any number of steps, which may be repeated and share no arguments, and to answer each.
  Convoy(const Command& carrier, bool wanted);
  Convoy(const Convoy&) = delete;
  Convoy& operator=(const Convoy&) = delete;
  /// Sends the calls in the usual way, unless `run` has ended them.
  ~Convoy();

  /// Takes a call that is ready to be sent, if the thread has a convoy that it fits into.
  static bool admit(Call& call);
  /// Stops collecting, and blocks until the calls are answered or that has failed.
  void run();

 private:
  [[nodiscard]] bool fits(const Call& call) const;
  void close() noexcept;

  const Command& carrier_;
  std::vector<Ref<Call>> calls_;
};

}  // namespace redgrid::detail
