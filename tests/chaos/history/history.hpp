#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "chaos/history/event.hpp"

namespace redgrid::chaos {

/// The event as a history has it.
std::string to_line(const Event& event);

/// Writes one process's events, each at once, so that they survive a kill. It is thread-safe.
class Recorder {
 public:
  Recorder(const std::filesystem::path& folder, const std::string& process);

  void record(const Event& event);

 private:
  std::mutex mutex_;
  std::ofstream file_;
};

/// All that happened on one deployment.
class History {
 public:
  using Events = std::vector<Event>;

  explicit History(Events events);
  /// Joins what the recorders of a folder wrote.
  static History read(const std::filesystem::path& folder);

  /// The events of a kind, in the order of their `begin`.
  [[nodiscard]] const Events& all(Kind kind) const;
  /// The same for each object.
  [[nodiscard]] std::map<std::string, Events> by_object(Kind kind) const;

 private:
  std::map<Kind, Events> events_;
};

}  // namespace redgrid::chaos
