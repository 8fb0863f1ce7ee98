#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <stop_token>
#include <type_traits>
#include <utility>

#include <redgrid/client.hpp>
#include <redgrid/detail/callback.hpp>
#include <redgrid/detail/function.hpp>
#include <redgrid/future.hpp>
#include <redgrid/transactions/options.hpp>
#include <redgrid/transactions/transactional_bucket.hpp>
#include <redgrid/transactions/transactional_map.hpp>
#include <redgrid/transactions/transactional_set.hpp>

namespace redgrid {

template <class K, class V, class View>
class RMap;
template <class K, class V, class View>
class RMapCache;
template <class K, std::copy_constructible V, class View>
class RLocalCachedMap;
template <class T, class View>
class RSet;
template <class T, class View>
class RSetCache;
template <class T, class View>
class RBucket;
class Transaction;

namespace detail::transaction {

/// The loop of `run_transaction`.
void run(const Client& client, const TransactionOptions& options, const std::stop_token& stop,
         Function<void(Transaction&)> work);

}  // namespace detail::transaction

/// Writes, made through `object.in(transaction)`, that take effect together or not at all.
///
/// A write locks its entry and is kept in this process until the commit. A read takes no lock, and
/// sees what is committed and the transaction's own writes. Operations take effect in the order in
/// which they were begun, on any thread. A write that fails rolls the transaction back.
class Transaction {
 public:
  explicit Transaction(const Client& client, const TransactionOptions& options = {});
  Transaction(Transaction&&) noexcept = default;
  Transaction& operator=(Transaction&&) = delete;
  /// Rolls back without waiting, unless a commit has been begun.
  ~Transaction();

  /// Applies the writes and frees the locks. Throws `Errc::conflict` if an entry that was read and
  /// then written has changed meanwhile. Whatever it throws, nothing was written, except that
  /// `Errc::not_replicated` means committed and `Errc::outcome_unknown` means perhaps.
  void commit();
  /// The same without waiting.
  Future<void> commit_async();

  /// Drops the writes and frees the locks, unless the transaction has ended.
  void rollback();
  /// The same without waiting.
  Future<void> rollback_async();

  /// What `object.in(transaction)` calls.
  template <class K, class V, view::Immediate View>
  [[nodiscard]] auto join(const RMap<K, V, View>& map) const {
    return joined<TransactionalMap<K, V, View>>(map, detail::transaction::map_store);
  }
  template <class K, class V, view::Immediate View>
  [[nodiscard]] auto join(const RLocalCachedMap<K, V, View>& map) const {
    return joined<TransactionalMap<K, V, View>>(map, detail::transaction::local_cached_map_store);
  }
  template <class K, class V, view::Immediate View>
  [[nodiscard]] auto join(const RMapCache<K, V, View>& cache) const {
    return joined<TransactionalMapCache<K, V, View>>(cache, detail::transaction::map_cache_store);
  }
  template <class T, view::Immediate View>
  [[nodiscard]] auto join(const RSet<T, View>& set) const {
    return joined<TransactionalSet<T, View>>(set, detail::transaction::set_store);
  }
  template <class T, view::Immediate View>
  [[nodiscard]] auto join(const RSetCache<T, View>& cache) const {
    return joined<TransactionalSetCache<T, View>>(cache, detail::transaction::set_cache_store);
  }
  template <class T, view::Immediate View>
  [[nodiscard]] auto join(const RBucket<T, View>& bucket) const {
    return joined<TransactionalBucket<T, View>>(bucket, detail::transaction::bucket_store);
  }

 private:
  friend void detail::transaction::run(const Client&, const TransactionOptions&,
                                       const std::stop_token&,
                                       detail::Function<void(Transaction&)>);

  template <class Joined, class Handle>
  [[nodiscard]] Joined joined(const Handle& object, const detail::transaction::Store& store) const {
    const detail::Binding& binding = detail::HandleAccess::binding(object);
    return Joined(binding, {detail::HandleAccess::settings(object), admit(binding, store)});
  }
  [[nodiscard]] detail::transaction::Membership admit(
      const detail::Binding& object, const detail::transaction::Store& store) const;
  [[nodiscard]] const std::shared_ptr<detail::transaction::Unit>& unit() const;

  std::shared_ptr<detail::Session> session_;
  std::shared_ptr<detail::transaction::Unit> unit_;
};

/// Calls `work(Transaction&)`, commits, and returns what `work` did. After a conflict, and after
/// nothing else, it starts again, so `work` should have no other effects. If `work` throws or
/// rolls back, nothing is written. Once `stop` has fired, no attempt begins: it throws
/// `Errc::cancelled`.
template <class Work>
auto run_transaction(const Client& client, Work work, const TransactionOptions& options = {},
                     const std::stop_token& stop = {}) {
  constexpr bool fits = std::invocable<Work&, Transaction&>;
  static_assert(fits, "run_transaction's work takes (Transaction&)");
  auto checked = detail::callback::or_stand_in<fits>(work);
  using Value = std::decay_t<std::invoke_result_t<decltype(checked)&, Transaction&>>;
  if constexpr (std::is_void_v<Value>) {
    detail::transaction::run(client, options, stop, std::move(checked));
  } else {
    std::optional<Value> value;
    detail::transaction::run(client, options, stop, [&](Transaction& transaction) {
      value.emplace(checked(transaction));
    });
    return std::move(value).value();
  }
}

}  // namespace redgrid
