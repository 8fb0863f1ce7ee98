#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <redgrid/transactions/options.hpp>

#include "coordination/hold.hpp"
#include "transactions/line.hpp"
#include "transactions/store.hpp"

namespace redgrid::detail::transaction {

struct Member;

/// What a transaction knows of one entry.
struct Entry {
  Member* member = nullptr;
  std::string_view key;

  /// Set from when the lock may have been asked for.
  std::optional<Scope> lock;
  bool locked = false;

  /// What Redis last had.
  Stored stored;
  /// Whether the caller has been told `stored`, and whether it has changed since.
  bool seen = false;
  bool stale = false;

  bool written = false;
  Stored value;
  Limits limits;

  [[nodiscard]] const std::string& lock_key() const { return lock.value().target->key; }
  /// Notes what Redis has now.
  void fetched(Stored now);
  void fetched(Reply& reply);
  /// The value in the transaction's eyes, which then counts as read.
  const Stored& look();
};

/// An object that the transaction has used.
struct Member {
  Scope scope;
  const Store* store;
  std::map<std::string, Entry> entries{};
  /// Whether the caller has been told of all its entries, and so that any other is absent.
  bool listed = false;

  Entry& entry(std::string key);
};

/// The locks that one script can reach: those of a cluster's slot, or else all of them.
struct Part {
  Scope scope;
  /// The key that holds the commit's verdict, and refuses late copies of any request.
  std::string receipt;
  /// Those with a `lock`.
  std::vector<Entry*> entries{};
  /// Whether a request went unanswered, and so may yet arrive.
  bool copy_at_large = false;
};

/// Each operation waits for its turn in the line, and then has the unit to itself.
class Unit {
 public:
  Unit(Engine& engine, const TransactionOptions& options);

  /// Makes it report a conflict rather than risk a deadlock or wait out its time. Before use only.
  void give_way() noexcept { gives_way_ = true; }

  Task<Outcomes> read(Flow& flow, const Store& store, std::vector<std::string> keys);
  Task<Outcomes> read_all(Flow& flow, const Store& store);
  Task<std::size_t> count(Flow& flow, const Store& store);
  Task<Outcomes> write(Flow& flow, const Store& store, std::vector<Change> changes);
  /// Takes the locks that an earlier attempt wanted, which has ended.
  Task<> lock_ahead(Flow& flow, const Unit& earlier);
  Task<> commit(Flow& flow);
  Task<> rollback(Flow& flow);

  [[nodiscard]] const Scope& scope() const noexcept { return scope_; }
  /// Whether a commit or a rollback has been begun.
  [[nodiscard]] bool closing() const noexcept { return closing_; }
  [[nodiscard]] bool committed() const noexcept { return committed_; }

 private:
  // unit.cpp
  void check_open(const Flow& flow) const;
  Member& member(const Scope& object, const Store& store);
  [[nodiscard]] std::uint16_t slot_of(const Scope& object) const;
  void check_slot(const Scope& object);
  void fail() noexcept;

  // locking.cpp
  Task<> fetch(Flow& flow, std::span<Entry* const> entries);
  Task<> lock(Flow& flow, std::vector<Entry*> entries, bool fetching);
  Task<std::optional<Duration>> take(Flow& flow, std::span<Entry* const>& wanted, bool fetching);
  void enlist(Entry& entry);
  void note_locked(Entry& entry, Instant asked);
  void end_renewals();

  // commit.cpp
  enum class Step : std::uint8_t { check, commit };
  Task<> commit_parts(Flow& flow, std::span<Part* const> parts);
  Task<> submit(Flow& flow, Part& part, Step step);
  [[nodiscard]] PendingCall committing(const Part& part, Step step) const;
  [[nodiscard]] PendingCall freeing(const Part& part) const;
  void free_later(const Part& part) const;

  const Scope scope_;
  const TransactionOptions options_;
  /// Holds the locks, and names the receipts.
  const std::string id_;
  const Instant deadline_;

  Line line_;
  std::atomic<bool> closing_{false};
  /// A rollback waits in the line, with no commit before it.
  std::atomic<bool> abandoned_{false};
  std::atomic<bool> committed_{false};

  bool gives_way_ = false;
  bool ended_ = false;
  std::exception_ptr failure_;
  std::map<std::string_view, Member> members_;
  std::map<std::uint16_t, Part> parts_;
  std::optional<std::uint16_t> written_slot_;
  std::size_t locks_ = 0;
  /// The greatest key among the locks that are held.
  std::string_view last_lock_;
  std::vector<std::shared_ptr<Hold>> renewals_;
};

}  // namespace redgrid::detail::transaction
