#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include <redgrid/detail/call_builder.hpp>

/// The byte-level core of `RShardedMap`.
namespace redgrid::detail::sharded {

extern const Kind kind;

/// The hashes that one map is made of.
class Layout {
 public:
  /// Reads the stored number of shards, or stores `wanted` or the default. Blocks. Throws if the
  /// stored number is not `wanted`.
  Layout(const Scope& scope, std::optional<std::size_t> wanted);

  [[nodiscard]] std::size_t count() const noexcept { return shards_->size(); }
  /// The shard that holds an encoded key.
  [[nodiscard]] std::size_t index_of(std::string_view key) const;
  /// A shard, with the timeout of `map`.
  [[nodiscard]] Scope shard(const Scope& map, std::size_t index) const {
    return {(*shards_)[index], map.timeout};
  }
  /// One call of `command` for each shard.
  [[nodiscard]] std::vector<PendingCall> on_each(const Scope& map, const Command& command) const;

 private:
  std::shared_ptr<const std::vector<std::shared_ptr<const Target>>> shards_;
};

/// Calls of one command, one for each shard that gets a key.
class Scatter {
 public:
  /// The arguments must outlive it.
  Scatter(const Scope& map, const Layout& layout, const Command& command)
      : map_(map), layout_(layout), command_(command), place_(layout.count()) {}

  /// Gives an encoded key to its shard's call, and returns that call's place among the calls.
  std::size_t add(std::string_view key);
  [[nodiscard]] CallBuilder& operator[](std::size_t place) { return calls_[place]; }
  [[nodiscard]] std::vector<PendingCall> build();

 private:
  const Scope& map_;
  const Layout& layout_;
  const Command& command_;
  std::vector<std::optional<std::size_t>> place_;  // by shard
  std::vector<CallBuilder> calls_;
};

/// Sends the calls together, and gives their replies. If any fails, the others still run.
Pending<std::vector<Reply>> gather(const Scope& map, std::vector<PendingCall> calls);

/// The sum of integer replies.
std::size_t total(const std::vector<Reply>& replies);

}  // namespace redgrid::detail::sharded
