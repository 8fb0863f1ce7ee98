#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "proxy/wakeup.hpp"

namespace redgrid::testing::detail {

/// What to do with a request that contains certain bytes. The proxy shares it with a handle.
struct Rule {
  enum class Action { count, drop_reply, hold_reply, hold_request, close_mid_request };

  void release() {
    released = true;
    wakeup->notify();
  }

  Action action = Action::count;
  std::string bytes;
  std::shared_ptr<const Wakeup> wakeup;

  std::atomic<std::size_t> hits = 0;
  std::atomic<bool> released = false;
  std::atomic<bool> answered = false;
};

/// The faults that apply to every connection of a proxy.
struct Faults {
  /// Disarms and returns the oldest one-shot rule that the request sets off, if any.
  std::shared_ptr<Rule> claim(std::string_view request, bool complete);
  /// Shows a complete request to the counters.
  void count(std::string_view request) const;

  std::vector<std::shared_ptr<Rule>> rules;
  std::chrono::milliseconds reply_delay{0};
  std::size_t bytes_per_second = 0;
};

}  // namespace redgrid::testing::detail
