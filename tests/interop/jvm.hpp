#pragma once

#include <cstdint>
#include <future>
#include <map>
#include <mutex>
#include <thread>

#include <nlohmann/json.hpp>

#include <redgrid/testing/process.hpp>

namespace redgrid::java {

/// A JVM that runs the peer in `java/`. Any thread may use it.
class Jvm {
 public:
  Jvm();
  Jvm(const Jvm&) = delete;
  Jvm& operator=(const Jvm&) = delete;
  ~Jvm() { kill(); }

  /// The one that a test program's clients share, unless they name another.
  static Jvm& shared();

  /// Kills it, so that it releases nothing. Its calls, present and future, fail.
  void kill() { process_.kill(); }

  /// Sends a request, and promises its reply.
  std::shared_future<nlohmann::json> send(nlohmann::json request);

 private:
  void read_replies();

  testing::Process process_;
  std::mutex write_mutex_;

  std::mutex mutex_;
  std::map<std::int64_t, std::promise<nlohmann::json>> unanswered_;
  std::int64_t last_id_ = 0;
  bool ended_ = false;

  std::jthread reader_{[this] { read_replies(); }};
};

}  // namespace redgrid::java
