#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/client.hpp>
#include <redgrid/testing/process.hpp>

/// What a tour needs besides redgrid: a private server, worker processes and a way to check.
namespace tour {

/// Copies of this program, each of which plays the worker's part of the current scene.
class Workers {
 public:
  explicit Workers(std::vector<std::string> command) : command_(std::move(command)) {}

  /// Starts a process for each name.
  void start(std::initializer_list<const char*> names);
  /// Waits for them all. Throws unless they succeed.
  void join();
  /// Sends SIGKILL to them all.
  void kill() { processes_.clear(); }

 private:
  std::vector<std::string> command_;
  std::vector<redgrid::testing::Process> processes_;
};

/// One step of a tour. The first process leads, and the workers that it starts work.
struct Scene {
  std::string_view title;
  void (*lead)(const redgrid::Client&, Workers&);
  void (*work)(const redgrid::Client&, const std::string& name);
};

/// Prints `claim` if it holds, and throws if it does not.
void check(bool holds, const std::string& claim);

/// A tour's `main`: starts a server and leads the scenes in turn, or works in one of them.
int run(int argc, char** argv, std::initializer_list<Scene> scenes);

}  // namespace tour
