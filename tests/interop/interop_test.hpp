#pragma once

#include <chrono>
#include <string>

#include "interop/java_peer.hpp"
#include "support/object_test.hpp"

namespace redgrid::test {

using java::Json;

/// A C++ client and a Java one with the same key prefix, both on Java's default codec.
///
/// Re-checks, heartbeats and leases are an hour long, so only the other side can end a wait.
class InteropTest : public ObjectTest {
 protected:
  /// How long something may take that should happen at once.
  static constexpr std::chrono::seconds soon{20};

  InteropTest() : redisson(reconfigure()) {}

  /// Whether a call stays unfinished for long enough to have made its last try and gone to sleep.
  static bool sleeps(const java::Pending& call) { return !call.done(settling); }
  template <class T>
  static bool sleeps(const Future<T>& call) {
    return !eventually([&] { return call.ready(); }, settling);
  }

  /// The result of a call that should end soon. Throws if it does not.
  static Json woken(const java::Pending& call) { return call.get(soon); }
  template <class T>
  static T woken(Future<T>& call) {
    if (!eventually([&] { return call.ready(); }, soon)) call.cancel();
    return call.get();
  }

  /// Waits until the channel, plain or sharded, has a subscriber.
  [[nodiscard]] bool gets_subscriber(const std::string& channel) const;
  /// Waits until the server of the named object has a client in a blocking command.
  [[nodiscard]] bool gets_blocked_client(const std::string& name) const;

  java::Client redisson;

 private:
  static constexpr std::chrono::milliseconds settling{100};

  const Config& reconfigure();
};

}  // namespace redgrid::test
