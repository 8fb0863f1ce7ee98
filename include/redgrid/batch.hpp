#pragma once

#include <cstddef>
#include <memory>

#include <redgrid/detail/call_builder.hpp>
#include <redgrid/future.hpp>

namespace redgrid {

class Client;
namespace view {
class Batched;
}

/// How a batch runs.
enum class BatchMode {
  pipelined,  ///< In order, though other clients' commands may come between.
  atomic,     ///< In one MULTI/EXEC: nothing comes between. A failed command undoes no other.
};

/// Commands that are collected through `object.in(batch)` and sent together. Not thread-safe.
class Batch {
 public:
  explicit Batch(const Client& client, BatchMode mode = BatchMode::pipelined);
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  /// Discards what was not executed.
  ~Batch();

  /// Sends the commands and waits for all of them. Throws the first error; each command's future
  /// has its own outcome. The batch is then empty and can be filled again.
  void execute();
  /// The same without waiting.
  Future<void> execute_async();
  /// Drops the commands. Their futures end with `Errc::cancelled`.
  void discard() noexcept;

  /// The number of commands collected.
  [[nodiscard]] std::size_t size() const noexcept;

 private:
  friend view::Batched;
  void add(const detail::PendingCall& pending);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace redgrid
