#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include <redgrid/batch.hpp>

#include "support/failures.hpp"
#include "support/object_test.hpp"

namespace redgrid::test {

using Strings = std::vector<std::string>;

/// A wait that is expected to end early.
inline constexpr auto patience = 20s;

/// An `ObjectTest` with what the tests of several objects need.
class Fixture : public ObjectTest {
 protected:
  /// A client whose waiters go on only when they are woken, and never by looking for themselves.
  [[nodiscard]] Client connect_without_rechecks() const {
    Config sleepy = config;
    sleepy.recheck_interval = 1h;
    return Client(sleepy);
  }

  /// Runs `test(view, outcome)` on a deleted `object` through the async view and both kinds of
  /// batch. `outcome(future)` gives a call's result.
  void in_each_deferred_view(const auto& object, auto test) const {
    {
      SCOPED_TRACE("async");
      reset(object);
      test(object.async(), [](auto future) { return future.get(); });
    }
    for (const BatchMode mode : {BatchMode::pipelined, BatchMode::atomic}) {
      SCOPED_TRACE(mode == BatchMode::atomic ? "atomic batch" : "pipelined batch");
      reset(object);
      Batch batch(client, mode);
      test(object.in(batch), [&batch](auto future) {
        static_cast<void>(batch.execute_async().result());
        return future.get();
      });
    }
  }

  /// The time to live of a key in milliseconds; negative if it has none.
  [[nodiscard]] std::int64_t pttl(const std::string& stored) const {
    return client.command("PTTL", stored).integer();
  }

  /// Puts a set, which none of the objects under test is, where the object `name` would be.
  void occupy(std::string_view name) const { client.command("SADD", key(name), "x"); }

 private:
  static void reset(const auto& object) {
    if constexpr (requires { object.del(); }) object.del();
  }
};

/// The texts of a list reply.
inline Strings texts(const Reply& reply) {
  Strings all;
  for (const Reply& element : reply.elements()) all.push_back(element.text());
  return all;
}

/// Runs `work(index)` on `count` threads, and waits for them.
void in_parallel(int count, const auto& work) {
  std::vector<std::jthread> threads;
  threads.reserve(static_cast<std::size_t>(count));
  for (int index = 0; index < count; ++index) threads.emplace_back(work, index);
}

/// How long `action` takes. Tests check only lower bounds, which a busy machine cannot break.
std::chrono::nanoseconds time_of(const auto& action) {
  const auto began = std::chrono::steady_clock::now();
  action();
  return std::chrono::steady_clock::now() - began;
}

/// Whether an operation is still under way after it has had the time to begin waiting.
bool keeps_waiting(const auto& future) {
  return !eventually([&] { return future.ready(); }, 20ms);
}

/// Whether an operation ends soon.
bool ends(const auto& future) {
  return eventually([&] { return future.ready(); });
}

/// A stop token that has fired.
inline std::stop_token stopped_token() {
  std::stop_source source;
  source.request_stop();
  return source.get_token();
}

/// A stop token that fires once its wait has had the time to begin.
class StopSoon {
 public:
  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::jthread stopper_{[this] {
    std::this_thread::sleep_for(20ms);
    source_.request_stop();
  }};
};

}  // namespace redgrid::test
