#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

#include <redgrid/testing/eventually.hpp>

namespace redgrid::testing {

/// Where a child's standard streams go. By default it shares ours.
struct ProcessOptions {
  /// Connects its input to `write_line` and its output to `read_line`.
  bool piped = false;
  /// A file that takes its errors, and its output unless that is piped.
  std::filesystem::path log{};
};

/// A child process. It is killed with this object, or with this program however that ends.
///
/// A fork of this program must leave through `_exit`, so that it destroys no fixture.
class Process {
 public:
  /// Runs `argv`, looking in PATH. Throws `std::system_error` if it cannot be run.
  explicit Process(std::vector<std::string> argv, const ProcessOptions& options = {});
  Process(Process&&) noexcept;
  Process& operator=(Process&&) noexcept;
  ~Process();

  /// Its process id, which no other process gets while this object lives.
  [[nodiscard]] pid_t pid() const;
  /// Whether it has yet to end.
  [[nodiscard]] bool running() const;

  /// Sends it a line. Throws if it no longer reads.
  void write_line(std::string_view line);
  /// Ends its input.
  void close_input();
  /// Its next line without the newline; nothing on a timeout or at the end of its output.
  [[nodiscard]] std::optional<std::string> read_line(
      std::chrono::milliseconds timeout = default_timeout);

  /// Sends it a signal.
  void signal(int number);
  /// Sends SIGSTOP, and returns once it stands still.
  void pause();
  /// Sends SIGCONT.
  void resume();
  /// Sends SIGKILL, and returns once it is gone.
  void kill();
  /// Its exit code, or 128 plus the signal that ended it; nothing on a timeout.
  [[nodiscard]] std::optional<int> wait(std::chrono::milliseconds timeout = default_timeout) const;

 private:
  struct Child;
  std::unique_ptr<Child> child_;
};

}  // namespace redgrid::testing
