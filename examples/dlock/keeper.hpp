#pragma once

#include <sys/types.h>

namespace dlock {

/// A process that runs a command, and kills it with all its descendants if this program dies.
/// Make it before any thread or connection, so that the command inherits none of ours.
class Keeper {
 public:
  /// `command` is a null-terminated argument list. It does not run yet.
  explicit Keeper(char** command);
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper();

  /// Runs the command, and passes this program's signals on to it. Returns its status as a shell
  /// would, once it and its descendants have ended.
  [[nodiscard]] int run() const;

  /// Kills them all, or keeps the command from starting. Any thread may call it.
  void abort() const noexcept;

 private:
  pid_t pid_;
};

}  // namespace dlock
