#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/detail/call_builder.hpp>
#include <redgrid/duration.hpp>
#include <redgrid/scan.hpp>

/// The byte-level core of `RSetMultimap` and `RListMultimap`. A scope's kind says which it is.
namespace redgrid::detail::multimap {

extern const Kind set_kind, list_kind;

/// What is stored for each key, as a template argument.
struct Sets {
  static const Kind& kind() { return set_kind; }
  static bool found(const Reply& is_member) { return is_member.integer() == 1; }
};
struct Lists {
  static const Kind& kind() { return list_kind; }
  static bool found(const Reply& position) { return !position.is_nil(); }
};

/// Begins a step of `multimap_change.lua` on an encoded key. Encoded values may follow.
CallBuilder change(const Scope& scope, std::string_view step, std::string_view key);
/// Begins a step of `multimap_survey.lua`.
CallBuilder survey(const Scope& scope, std::string_view step);
/// Removes encoded keys, and answers how many were there.
PendingCall remove_keys(const Scope& scope, const std::vector<std::string>& keys);

/// Reads an encoded key's values, or their number.
PendingCall values(const Scope& scope, std::string_view key);
PendingCall count(const Scope& scope, std::string_view key);
/// Begins to look for one value of an encoded key. `found` reads the answer.
CallBuilder find(const Scope& scope, std::string_view key);

// As in object.hpp, for the index and all that it lists.
PendingCall del(const Scope& scope);
PendingCall expire(const Scope& scope, Ttl ttl);
PendingCall expire_at(const Scope& scope, std::chrono::system_clock::time_point time);
PendingCall clear_expire(const Scope& scope);
PendingCall rename(const Scope& scope, std::string_view name, bool replace);

/// A scan of the entries, which holds a page of keys and reads a page of values at a time.
class Walk {
 public:
  using Entries = std::vector<std::pair<std::string, std::string>>;

  /// Over every key, or only one.
  Walk(Scope scope, std::optional<std::string> only);

  /// The next step. Its reply must go to `advance` before another is made.
  [[nodiscard]] PendingCall next() const;
  /// The encoded entries in a step's reply.
  Entries advance(Reply& reply);
  [[nodiscard]] bool done() const noexcept { return keys_.empty() && !index_cursor_; }

 private:
  Scope scope_;
  std::optional<Cursor> index_cursor_;  // empty once every key is known
  std::deque<std::string> keys_;        // known, and not yet read to the end
  std::string value_cursor_ = "0";      // within the first of them
};

}  // namespace redgrid::detail::multimap
