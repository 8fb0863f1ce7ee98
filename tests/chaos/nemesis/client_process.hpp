#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <redgrid/testing/process.hpp>
#include <redgrid/testing/proxy.hpp>

#include "chaos/nemesis/deployment.hpp"

namespace redgrid::chaos {

/// What all the clients of a deployment are to do.
struct Script {
  std::string deployment;
  /// For the histories and logs.
  std::filesystem::path folder;
  std::uint32_t seed = 0;
  std::string workload = "all";
  bool broken = false;
};

/// A client, with a proxy of its own in front of every server.
class ClientProcess {
 public:
  ClientProcess(Script script, std::string name, bool mortal, Deployment& deployment);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<std::string>& workloads() const { return workloads_; }
  [[nodiscard]] testing::Process& process() { return *process_; }
  /// By the port of their server.
  [[nodiscard]] std::map<std::uint16_t, testing::Proxy>& proxies() { return proxies_; }

  /// Gives an order: the number of a round to work, `rest`, `inspect` or `audit`.
  void tell(const std::string& order);
  /// Throws `ClientFailure` unless it has carried out the order.
  void await_done();
  /// Kills it, and has a new process go on with the last order.
  void replace();
  /// Throws `ClientFailure` unless it ends in good order.
  void dismiss();

 private:
  void start();
  std::string next_line();
  [[noreturn]] void fail(const std::string& what) const;

  Script script_;
  std::string name_;
  bool mortal_;
  int lives_ = 0;
  std::string order_;
  std::vector<std::string> workloads_;
  std::map<std::uint16_t, testing::Proxy> proxies_;
  std::vector<std::string> routes_;
  std::optional<testing::Process> process_;
};

struct ClientFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace redgrid::chaos
