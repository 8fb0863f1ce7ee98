#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <redgrid/detail/encode.hpp>
#include <redgrid/transactions/transaction_core.hpp>

namespace redgrid {
namespace detail::transaction {

/// The methods of every set inside a transaction. Each means what it does outside.
template <class T, class View, bool Expiring>
class SetEntries : public Entries<View, Coder<T>> {
  using Base = Entries<View, Coder<T>>;
  template <class R>
  using Return = typename View::template Return<R>;

 public:
  using Base::Base;

  [[nodiscard]] Return<bool> contains(const T& member) const {
    return this->look_up({bytes(member)}, Base::existed);
  }
  [[nodiscard]] Return<std::size_t> size() const { return this->count_all(); }
  [[nodiscard]] Return<std::vector<T>> read_all() const {
    return this->look_up_all([coder = this->codecs()](Outcomes& all) {
      std::vector<T> members;
      members.reserve(all.size());
      for (Outcome& one : all) members.push_back(coder.decode(std::move(one.key)));
      return members;
    });
  }

  Return<bool> add(const T& member, std::same_as<Ttl> auto... ttl) const {
    return this->change(adding(member, ttl...),
                        [](const Outcomes& all) { return !all.front().old; });
  }
  template <class Members = std::initializer_list<T>>
  Return<std::size_t> add_all(Members&& members, std::same_as<Ttl> auto... ttl) const {
    std::vector<Change> changes;
    for (auto&& member : members) changes.push_back(adding(as_value<T>(member), ttl...));
    return this->change_all(std::move(changes), [](const Outcomes& all) {
      return all.size() - Base::how_many_existed(all);
    });
  }

  Return<bool> remove(const T& member) const {
    return this->change({bytes(member), std::nullopt, When::present}, Base::existed);
  }
  template <class Members = std::initializer_list<T>>
  Return<std::size_t> remove_all(Members&& members) const {
    std::vector<Change> changes;
    for (auto&& member : members) {
      changes.push_back({bytes(as_value<T>(member)), std::nullopt, When::present});
    }
    return this->change_all(std::move(changes), Base::how_many_existed);
  }

 private:
  [[nodiscard]] std::string bytes(const T& member) const {
    return encode_for(this->scope(), this->codecs(), member);
  }
  [[nodiscard]] Change adding(const T& member, auto... ttl) const {
    static_assert(Expiring || sizeof...(ttl) == 0, "only an RSetCache's members can expire");
    return {bytes(member), std::string(), When::always, {}, limits_of(ttl...)};
  }
};

}  // namespace detail::transaction

/// An `RSet` inside a transaction: what `set.in(transaction)` gives.
template <class T, class View = view::Blocking>
class TransactionalSet : public detail::Viewable<TransactionalSet<T, View>,
                                                 detail::transaction::SetEntries<T, View, false>> {
 public:
  using detail::Viewable<TransactionalSet,
                         detail::transaction::SetEntries<T, View, false>>::Viewable;
};

/// An `RSetCache` inside a transaction. A time to live counts from the commit.
template <class T, class View = view::Blocking>
class TransactionalSetCache
    : public detail::Viewable<TransactionalSetCache<T, View>,
                              detail::transaction::SetEntries<T, View, true>> {
 public:
  using detail::Viewable<TransactionalSetCache,
                         detail::transaction::SetEntries<T, View, true>>::Viewable;
};

}  // namespace redgrid
