#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/collections/arguments.hpp>
#include <redgrid/collections/optional_index.hpp>
#include <redgrid/collections/scored_sorted_set_core.hpp>
#include <redgrid/collections/scores.hpp>
#include <redgrid/object.hpp>
#include <redgrid/scan.hpp>

namespace redgrid {

/// Members in order of their scores, in a Redis sorted set, shared with Java's `RScoredSortedSet`.
///
/// Rank 0 has the lowest score, and ties go by the members' encoded bytes. A range of ranks
/// includes both ends, and -1 is the last. A NaN score throws `Errc::invalid_argument`.
template <class T, class View = view::Blocking>
class RScoredSortedSet
    : public detail::Viewable<RScoredSortedSet<T, View>, Object<View, Coder<T>>> {
  using Base = detail::Viewable<RScoredSortedSet, Object<View, Coder<T>>>;
  template <class R>
  using Return = typename View::template Return<R>;
  using Entry = ScoredEntry<T>;
  using Rank = std::optional<std::size_t>;
  using Names = std::vector<std::string>;
  using Order = detail::scored::Order;
  using Scores = detail::scored::Scores;

 public:
  using Base::Base;
  RScoredSortedSet(const Client& client, std::string_view name)
      : RScoredSortedSet(client, name, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  RScoredSortedSet(const Client& client, std::string_view name, Coder<T> codec)
      : Base({client, detail::scored::kind, name}, std::move(codec)) {}

  /// Sets a member's score, and returns whether the member is new.
  Return<bool> add(double score, const T& member) const {
    return write(detail::scored::add, score, member, detail::decode::flag);
  }
  /// Sets the scores of a range of (member, score) in one step, and returns how many are new.
  template <class Pairs = std::initializer_list<std::pair<T, double>>>
  Return<std::size_t> add_all(Pairs&& pairs) const {
    auto call = this->call(detail::scored::add);
    for (auto&& [member, score] : pairs) {
      detail::scored::add_bound(this->scope(), call, score)
          .arg(coder(), detail::as_value<T>(member));
    }
    return this->deliver(call.if_no_args(Reply(0)), detail::decode::count);
  }
  /// Adds a new member; false if it was there.
  Return<bool> add_if_absent(double score, const T& member) const {
    return write(detail::scored::add_if_absent, score, member, detail::decode::flag);
  }
  /// Sets the score of a member that is there, and returns whether it changed.
  Return<bool> add_if_exists(double score, const T& member) const {
    return write(detail::scored::add_if_exists, score, member, detail::decode::flag);
  }
  /// Adds a member or raises its score, and returns whether it did.
  Return<bool> add_if_greater(double score, const T& member) const {
    return write(detail::scored::add_if_greater, score, member, detail::decode::flag);
  }
  /// Adds a member or lowers its score, and returns whether it did.
  Return<bool> add_if_less(double score, const T& member) const {
    return write(detail::scored::add_if_less, score, member, detail::decode::flag);
  }
  /// Adds to a member's score, which starts at zero, and returns the sum.
  Return<double> add_score(const T& member, double delta) const {
    return write(detail::scored::add_score, delta, member, &detail::scored::score_of);
  }

  /// `add` or `add_score`, and then `rank` or `rev_rank`, in one step.
  Return<std::size_t> add_and_get_rank(double score, const T& member) const {
    return write(detail::scored::add_and_get_rank, score, member, detail::decode::count);
  }
  Return<std::size_t> add_and_get_rev_rank(double score, const T& member) const {
    return write(detail::scored::add_and_get_rev_rank, score, member, detail::decode::count);
  }
  Return<std::size_t> add_score_and_get_rank(const T& member, double delta) const {
    return write(detail::scored::add_score_and_get_rank, delta, member, detail::decode::count);
  }
  Return<std::size_t> add_score_and_get_rev_rank(const T& member, double delta) const {
    return write(detail::scored::add_score_and_get_rev_rank, delta, member, detail::decode::count);
  }

  /// A member's score.
  [[nodiscard]] Return<std::optional<double>> get_score(const T& member) const {
    return ask(detail::scored::score, member, [](const Reply& score) {
      return score.is_nil() ? std::nullopt : std::optional(detail::scored::score_of(score));
    });
  }
  /// Whether it is a member.
  [[nodiscard]] Return<bool> contains(const T& member) const {
    return ask(detail::scored::score, member, detail::decode::present);
  }
  /// How many members come before this one.
  [[nodiscard]] Return<Rank> rank(const T& member) const {
    return ask(detail::scored::rank, member, detail::optional_index);
  }
  /// How many come after it: its place on a leaderboard, from 0.
  [[nodiscard]] Return<Rank> rev_rank(const T& member) const {
    return ask(detail::scored::rev_rank, member, detail::optional_index);
  }

  /// The number of members.
  [[nodiscard]] Return<std::size_t> size() const {
    return this->deliver(this->call(detail::scored::size), detail::decode::count);
  }
  [[nodiscard]] Return<bool> empty() const {
    return this->deliver(this->call(detail::scored::size), detail::decode::zero);
  }
  /// The number of members with a score in the range.
  [[nodiscard]] Return<std::size_t> count(ScoreRange range) const {
    return this->deliver(detail::scored::within(this->scope(), detail::scored::count, range),
                         detail::decode::count);
  }

  /// The members in a range of ranks. A `_reversed` method counts and lists from the highest score.
  [[nodiscard]] Return<std::vector<T>> value_range(std::int64_t first, std::int64_t last) const {
    return this->deliver(by_rank(Order::ascending, Scores::without, first, last), values());
  }
  [[nodiscard]] Return<std::vector<T>> value_range_reversed(std::int64_t first,
                                                            std::int64_t last) const {
    return this->deliver(by_rank(Order::descending, Scores::without, first, last), values());
  }
  /// The same with their scores.
  [[nodiscard]] Return<std::vector<Entry>> entry_range(std::int64_t first,
                                                       std::int64_t last) const {
    return this->deliver(by_rank(Order::ascending, Scores::with, first, last), entries());
  }
  [[nodiscard]] Return<std::vector<Entry>> entry_range_reversed(std::int64_t first,
                                                                std::int64_t last) const {
    return this->deliver(by_rank(Order::descending, Scores::with, first, last), entries());
  }

  /// Up to `limit` members in a range of scores, after skipping `offset`.
  [[nodiscard]] Return<std::vector<T>> value_range(ScoreRange range, std::size_t offset = 0,
                                                   std::size_t limit = SIZE_MAX) const {
    return this->deliver(by_score(Order::ascending, Scores::without, range, offset, limit),
                         values());
  }
  [[nodiscard]] Return<std::vector<T>> value_range_reversed(ScoreRange range,
                                                            std::size_t offset = 0,
                                                            std::size_t limit = SIZE_MAX) const {
    return this->deliver(by_score(Order::descending, Scores::without, range, offset, limit),
                         values());
  }
  /// The same with their scores.
  [[nodiscard]] Return<std::vector<Entry>> entry_range(ScoreRange range, std::size_t offset = 0,
                                                       std::size_t limit = SIZE_MAX) const {
    return this->deliver(by_score(Order::ascending, Scores::with, range, offset, limit), entries());
  }
  [[nodiscard]] Return<std::vector<Entry>> entry_range_reversed(
      ScoreRange range, std::size_t offset = 0, std::size_t limit = SIZE_MAX) const {
    return this->deliver(by_score(Order::descending, Scores::with, range, offset, limit),
                         entries());
  }

  /// The entry with the lowest score.
  [[nodiscard]] Return<std::optional<Entry>> first() const {
    return this->deliver(by_rank(Order::ascending, Scores::with, 0, 0), only_entry());
  }
  /// The entry with the highest score.
  [[nodiscard]] Return<std::optional<Entry>> last() const {
    return this->deliver(by_rank(Order::descending, Scores::with, 0, 0), only_entry());
  }
  /// Every member in order, in one step. For a large set, iterate.
  [[nodiscard]] Return<std::vector<T>> read_all() const { return value_range(0, -1); }

  /// Removes and returns the entry with the lowest score. It is not lost with a connection, a
  /// timeout or a dropped future, and goes back if it cannot be decoded.
  [[nodiscard]] Return<std::optional<Entry>> poll_first() const {
    return this->deliver(detail::scored::pop(this->scope(), Order::ascending, 1), only_entry());
  }
  /// The same for the highest score.
  [[nodiscard]] Return<std::optional<Entry>> poll_last() const {
    return this->deliver(detail::scored::pop(this->scope(), Order::descending, 1), only_entry());
  }
  /// The same for up to `limit` entries, in one step, lowest first.
  [[nodiscard]] Return<std::vector<Entry>> poll_first(std::size_t limit) const {
    return this->deliver(detail::scored::pop(this->scope(), Order::ascending, limit), entries());
  }
  /// The same, highest first.
  [[nodiscard]] Return<std::vector<Entry>> poll_last(std::size_t limit) const {
    return this->deliver(detail::scored::pop(this->scope(), Order::descending, limit), entries());
  }

  /// Waits up to `wait` for `poll_first` to get an entry. It looks at least every 50 ms. A wait
  /// that is stopped returns an entry that it has already taken, or throws `Errc::cancelled`.
  [[nodiscard]] Return<std::optional<Entry>> poll_first(Duration wait,
                                                        std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return poll(Order::ascending, wait, std::move(stop));
  }
  [[nodiscard]] Return<std::optional<Entry>> poll_last(Duration wait,
                                                       std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return poll(Order::descending, wait, std::move(stop));
  }
  /// The same without a time limit.
  [[nodiscard]] Return<Entry> take_first(std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return take(Order::ascending, std::move(stop));
  }
  [[nodiscard]] Return<Entry> take_last(std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return take(Order::descending, std::move(stop));
  }

  /// What is in this set or any of the sets called `names`, lowest score first. This set has the
  /// first weight.
  [[nodiscard]] Return<std::vector<Entry>> read_union(const Names& names,
                                                      const Scoring& scoring = {}) const {
    return combine(detail::scored::read_union, names, scoring, entries());
  }
  /// What is in this set and all of them.
  [[nodiscard]] Return<std::vector<Entry>> read_intersection(const Names& names,
                                                             const Scoring& scoring = {}) const {
    return combine(detail::scored::read_intersection, names, scoring, entries());
  }
  /// What is in this set and none of them.
  [[nodiscard]] Return<std::vector<Entry>> read_diff(const Names& names) const {
    return combine(detail::scored::read_diff, names, {}, entries());
  }

  /// Replaces this set by the union of the sets called `names`, which may include its own name.
  /// Returns the new size.
  Return<std::size_t> store_union(const Names& names, const Scoring& scoring = {}) const {
    return combine(detail::scored::store_union, names, scoring, detail::decode::count);
  }
  /// The same with their intersection.
  Return<std::size_t> store_intersection(const Names& names, const Scoring& scoring = {}) const {
    return combine(detail::scored::store_intersection, names, scoring, detail::decode::count);
  }
  /// The same with what only the first of them has.
  Return<std::size_t> store_diff(const Names& names) const {
    return combine(detail::scored::store_diff, names, {}, detail::decode::count);
  }

  /// Removes a member; false if it was not there.
  Return<bool> remove(const T& member) const {
    return ask(detail::scored::remove, member, detail::decode::flag);
  }
  /// Removes a range of members in one step, and returns how many were there.
  template <class Range = std::initializer_list<T>>
  Return<std::size_t> remove_all(Range&& members) const {
    return this->deliver(
        this->call(detail::scored::remove).args(coder(), members).if_no_args(Reply(0)),
        detail::decode::count);
  }
  /// Removes a range of ranks, and returns how many members that was.
  Return<std::size_t> remove_range_by_rank(std::int64_t first, std::int64_t last) const {
    return this->deliver(this->call(detail::scored::remove_by_rank).arg(first).arg(last),
                         detail::decode::count);
  }
  /// The same for a range of scores.
  Return<std::size_t> remove_range_by_score(ScoreRange range) const {
    return this->deliver(
        detail::scored::within(this->scope(), detail::scored::remove_by_score, range),
        detail::decode::count);
  }
  /// Removes every member.
  Return<void> clear() const {
    return this->deliver(this->call(detail::scored::clear), detail::decode::nothing);
  }

  /// One page of entries, in no order. A whole scan has every member that was there throughout,
  /// however the scores change; if the set shrinks meanwhile, some may come twice.
  [[nodiscard]] Return<Page<Entry>> scan(Cursor cursor = {},
                                         std::size_t size = default_page_size) const {
    return this->deliver(detail::scan_from(this->call(detail::scored::scan), cursor, size),
                         [decode = entries()](Reply& reply) {
                           return Page<Entry>{decode(reply[1]), detail::cursor_of(reply)};
                         });
  }

  /// Begins an input range over the entries, lowest score first. It fetches pages by rank, so a
  /// change of ranks meanwhile makes it skip or repeat.
  [[nodiscard]] ScanIterator<Entry> begin() const
    requires view::Synchronous<View>
  {
    return ScanIterator<Entry>([set = this->async()](Cursor from) { return set.page_at(from); });
  }
  [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }

 private:
  template <class, class>
  friend class RScoredSortedSet;

  [[nodiscard]] const Coder<T>& coder() const { return this->settings(); }
  [[nodiscard]] auto values() const { return detail::decode::Vector<T>{coder()}; }

  // Leaves the reply whole, so that popped entries can go back.
  [[nodiscard]] auto entries() const {
    return [coder = coder()](const Reply& reply) {
      std::vector<Entry> found;
      const std::size_t words = reply.is_nil() ? 0 : reply.elements().size();
      found.reserve(words / 2);
      for (std::size_t i = 0; i < words; i += 2) {
        found.push_back(
            {coder.decode(std::string(reply[i].text())), detail::scored::score_of(reply[i + 1])});
      }
      return found;
    };
  }
  [[nodiscard]] auto only_entry() const {
    return [decode = entries()](const Reply& reply) {
      std::vector<Entry> found = decode(reply);
      return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
    };
  }

  auto ask(const detail::Command& command, const T& member, auto decode) const {
    return this->deliver(this->call(command).arg(coder(), member), decode);
  }
  auto write(const detail::Command& command, double score, const T& member, auto decode) const {
    auto call = this->call(command);
    detail::scored::add_bound(this->scope(), call, score).arg(coder(), member);
    return this->deliver(call, decode);
  }

  auto combine(const detail::Command& command, const Names& names, const Scoring& scoring,
               auto decode) const {
    return this->deliver(detail::scored::combine(this->scope(), command, names, scoring),
                         std::move(decode));
  }

  [[nodiscard]] auto poll(Order order, Duration wait, std::stop_token stop) const {
    return this->deliver(detail::scored::take(this->scope(), order, wait, std::move(stop)),
                         [decode = only_entry()](detail::PendingCall& pop) {
                           return pop ? std::move(pop).take(decode) : std::nullopt;
                         });
  }
  [[nodiscard]] auto take(Order order, std::stop_token stop) const {
    return this->deliver(
        detail::scored::take(this->scope(), order, Duration::forever(), std::move(stop)),
        [decode = only_entry()](detail::PendingCall& pop) {
          return std::move(pop).take(decode).value();
        });
  }

  [[nodiscard]] detail::PendingCall by_rank(auto... how) const {
    return detail::scored::by_rank(this->scope(), how...);
  }
  [[nodiscard]] detail::PendingCall by_score(auto... how) const {
    return detail::scored::by_score(this->scope(), how...);
  }

  [[nodiscard]] Return<Page<Entry>> page_at(Cursor from) const {
    const std::uint64_t next = from.position + default_page_size;
    return this->deliver(by_rank(Order::ascending, Scores::with, detail::capped(from.position),
                                 detail::capped(next - 1)),
                         [decode = entries(), next](const Reply& reply) {
                           Page<Entry> page{decode(reply), {}};
                           if (page.items.size() == default_page_size) page.next = {next};
                           return page;
                         });
  }
};

}  // namespace redgrid

template <class T, class View>
inline constexpr bool std::ranges::disable_sized_range<redgrid::RScoredSortedSet<T, View>> = true;
