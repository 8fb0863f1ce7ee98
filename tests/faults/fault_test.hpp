#pragma once

#include <cstdint>
#include <future>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <redgrid/batch.hpp>
#include <redgrid/client.hpp>
#include <redgrid/testing/process.hpp>
#include <redgrid/testing/proxy.hpp>
#include <redgrid/testing/redis_server.hpp>

#include "support/object_test.hpp"

namespace redgrid::test {

using Strings = std::vector<std::string>;

/// A limit that a test means to run into. There is time to send a command before it.
inline constexpr auto brief = 300ms;
/// A limit that a passing test never reaches, and that `eventually` does not wait for.
inline constexpr auto ample = 20s;

/// The bytes by which a proxy knows a command that has `text` as one whole argument.
std::string word(std::string_view text);
/// What marks the first copy of a call that leaves a receipt.
inline const std::string first_copy = word("first");

/// A write that is not to be repeated.
inline constexpr auto add_a = [](const auto& queue) { return queue.add("a"); };

/// Runs `action` on a thread of its own.
template <class Action>
[[nodiscard]] auto in_background(Action action) {
  return std::async(std::launch::async, std::move(action));
}

/// Waits for a future to end, and says whether it did.
template <class T>
[[nodiscard]] bool ends(const Future<T>& future) {
  return eventually([&] { return future.ready(); });
}
template <class T>
[[nodiscard]] bool ends(const std::future<T>& future) {
  return future.wait_for(testing::default_timeout) == std::future_status::ready;
}

/// The code of the error that a future ends with, if any.
template <class AnyFuture>
std::optional<Errc> errc_in(AnyFuture&& future) {
  return errc_of([&] { return future.get(); });
}

/// A test with a server of its own, which its clients reach through a proxy.
///
/// Waiters never look again by themselves, so that a lost wake-up shows.
class FaultTest : public ::testing::Test {
 protected:
  FaultTest();
  ~FaultTest() override;

  /// A client behind the proxy, whose next lone blocking call takes the direct connection.
  [[nodiscard]] Client connect() const;
  /// A client that no fault of the proxy touches.
  [[nodiscard]] Client bystander() const;
  /// Starts one of the programs in `programs/`, with the server's URL as its first argument.
  [[nodiscard]] testing::Process launch(std::string_view program, Strings arguments = {}) const;

  /// Kills the server, and returns once a client has noticed.
  void take_down();

  // What the server says.
  [[nodiscard]] bool exists(const std::string& key);
  [[nodiscard]] std::int64_t time_to_live(const std::string& key);
  [[nodiscard]] Strings list(const std::string& key);
  [[nodiscard]] Strings keys(const std::string& pattern);
  [[nodiscard]] Strings channels();
  /// How often it has run a command, named in lower case, in scripts too.
  [[nodiscard]] std::int64_t runs_of(const std::string& command);
  /// How often it has refused or renewed a lock.
  [[nodiscard]] std::int64_t owner_checks() { return runs_of("hexists"); }

  // These wait for the server to get there, and say whether it did.
  [[nodiscard]] bool vanishes(const std::string& pattern);
  [[nodiscard]] bool becomes(const std::string& key, const Strings& elements);
  [[nodiscard]] bool is_renewed(const std::string& key);
  [[nodiscard]] bool someone_blocks();
  [[nodiscard]] bool someone_subscribes();

  testing::RedisServer server;
  testing::Proxy proxy;
  CapturedLog log;
  Config config;
};

/// The ways in which a call can reach the server.
enum class Path { direct, shared, pipelined_batch, atomic_batch };

void PrintTo(Path path, std::ostream* out);

/// A test that runs on the direct connection and on the shared one.
class LonePathTest : public FaultTest, public ::testing::WithParamInterface<Path> {
 public:
  static auto paths() { return ::testing::Values(Path::direct, Path::shared); }

 protected:
  /// The result of `call(view)`, for the view of `object` that takes this test's path.
  template <class Object, class Call>
  static auto run(const Object& object, Call call) {
    return GetParam() == Path::direct ? call(object) : call(object.async()).get();
  }
};

/// A test that runs in batches as well.
class AnyPathTest : public LonePathTest {
 public:
  static auto paths() {
    return ::testing::Values(Path::direct, Path::shared, Path::pipelined_batch, Path::atomic_batch);
  }

 protected:
  template <class Object, class Call>
  static auto run(const Client& client, const Object& object, Call call) {
    if (GetParam() < Path::pipelined_batch) return LonePathTest::run(object, call);
    Batch batch(client,
                GetParam() == Path::atomic_batch ? BatchMode::atomic : BatchMode::pipelined);
    auto future = call(object.in(batch));
    batch.execute_async().wait();
    return future.get();
  }
};

}  // namespace redgrid::test

/// Runs the tests of a `LonePathTest` or an `AnyPathTest` on each of its paths.
#define REDGRID_ON_EACH_PATH(Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, Suite::paths(), ::testing::PrintToStringParamName())
