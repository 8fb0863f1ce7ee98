#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>

#include "collections/local_cache/message.hpp"
#include "executor/call.hpp"

namespace redgrid::detail::local_cache {

/// Stands for every key.
inline constexpr Hash whole_map{};

/// This client's writes whose message has not come back yet. Until a write has ended, a fetch may
/// find the value from before it. Until its message is back, an update may carry that value.
class OwnWrites {
 public:
  struct Write {
    /// Null for one that has ended.
    Ref<Call> call;
    /// Whether a write with this reply has sent a message.
    bool (*spoke)(const Reply&);
    /// When to stop waiting for a message that may have been lost.
    Instant patience;
  };
  /// In rising order of doubt.
  enum class State : std::uint8_t { settled, unheard, running };

  void add(const Hash& hash, std::uint64_t id, Write write);
  /// Notes that a write's message is back. False if it was no longer awaited.
  bool hear(const Hash& hash, std::uint64_t id) { return writes_.erase({hash, id}) != 0; }
  /// The most doubtful among the writes of a key.
  [[nodiscard]] State state_of(const Hash& hash);
  /// Forgets the writes that are in no more doubt than `state`.
  void prune(State state);

 private:
  static State state_of(const Write& write);

  std::map<std::pair<Hash, std::uint64_t>, Write> writes_;
  std::size_t prune_at_ = 0;
  Instant prune_by_{};
};

}  // namespace redgrid::detail::local_cache
