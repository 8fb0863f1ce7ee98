#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>

#include <redgrid/client.hpp>
#include <redgrid/testing/eventually.hpp>

namespace redgrid {

inline void PrintTo(Errc code, std::ostream* out) { *out << make_error_code(code).message(); }

}  // namespace redgrid

namespace redgrid::test {

using namespace std::chrono_literals;
using redgrid::testing::eventually;

/// The code of the `Error` that `action` throws, if it throws one.
template <class Action>
std::optional<Errc> errc_of(Action&& action) {
  try {
    static_cast<void>(action());
  } catch (const Error& error) {
    return error.errc();
  }
  return std::nullopt;
}

/// Collects what clients log.
class CapturedLog {
 public:
  /// A sink that may outlive this object.
  [[nodiscard]] LogSink sink() const;
  /// Every message so far, a line each.
  [[nodiscard]] std::string text() const;
  /// Waits for a message that contains `part`.
  [[nodiscard]] bool gets(std::string_view part) const;

 private:
  struct Lines {
    std::mutex mutex;
    std::string text;
  };
  std::shared_ptr<Lines> lines_ = std::make_shared<Lines>();
};

/// A test on the shared deployment. Its keys have a prefix of their own, and it touches no others.
/// Names that one command joins need a common {hash tag}, because this may be a cluster.
class ObjectTest : public ::testing::Test {
 protected:
  ObjectTest();
  ~ObjectTest() override;

  /// Another client, as another process would have.
  [[nodiscard]] Client connect() const { return Client(config); }
  /// The key of the object called `name`.
  [[nodiscard]] std::string key(std::string_view name) const;
  /// Every key of this test, side keys included, sorted.
  [[nodiscard]] std::vector<std::string> stored_keys() const;

  CapturedLog log;
  Config config;
  Client client;
};

}  // namespace redgrid::test
