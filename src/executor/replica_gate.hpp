#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "executor/lane.hpp"

namespace redgrid::detail {

/// Holds back the answers to a master's renewals until its replicas have the writes.
///
/// WAIT covers only what was written on its own connection, so the gate sends it on the renewals'
/// lane, where it covers every request answered before it. One is under way at a time.
class ReplicaGate {
 public:
  explicit ReplicaGate(Engine& engine) : engine_(engine) {}

  /// The hooks by which a lane passes its answers through the gate.
  [[nodiscard]] LanePolicy policy();
  /// Takes that lane, and one on which nothing is ever written.
  void attach(Lane& lane, Lane& unwritten) {
    lane_ = &lane;
    unwritten_ = &unwritten;
  }

  /// Whether grants have been known to need no acknowledgement since `time`. An earlier one may
  /// have come from another master. Thread-safe.
  [[nodiscard]] bool open_since(Instant time) const {
    return time >= believed_since_.load() && open();
  }

  /// Passes on what the topology knows, for a server whose ACL hides its replicas.
  void set_listed_replicas(std::optional<bool> listed) { listed_ = listed; }
  /// Ends what is held back.
  void close();

 private:
  using Held = std::vector<std::pair<Request, Reply>>;
  enum class Replicas : std::uint8_t { unknown, none, some };

  [[nodiscard]] bool open() const;
  bool hold(Request& request, Reply& reply);
  void on_closed(const Error& cause);

  void advance(bool writes_under_way);
  void ask(Lane& lane, const PendingCall& question, Nanoseconds extra,
           void (ReplicaGate::*then)(const Call&));
  void on_role(const Call& answered);
  void on_probe(const Call& probe);
  void on_acks(const Call& answered);
  void learn(bool has_replicas, Nanoseconds believe_for);
  void fail_all(const Call& failed);
  [[nodiscard]] std::string shortfall() const;
  [[nodiscard]] Nanoseconds patience() const;
  static void let_through(Held held);
  static void refuse(Held held, const std::string& cause);

  Engine& engine_;
  Lane* lane_ = nullptr;
  Lane* unwritten_ = nullptr;
  Held held_;
  /// Those whose WAIT fell short, while we look whether the master still has a replica.
  Held unacknowledged_;
  bool asking_ = false;
  bool role_hidden_ = false;
  std::optional<bool> listed_;
  std::atomic<Replicas> replicas_{Replicas::unknown};
  std::atomic<Instant> believed_since_{};
  std::atomic<Instant> believed_until_{};
};

}  // namespace redgrid::detail
