#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>
#include <vector>

#include <redgrid/collections/local_cache_options.hpp>
#include <redgrid/detail/call_builder.hpp>
#include <redgrid/views.hpp>

/// The byte-level core of `RLocalCachedMap`.
namespace redgrid::detail::local_cache {

extern const Kind kind;

/// One client's copies of one map's entries.
class Cache;

/// The cache of the scope's map.
std::shared_ptr<Cache> cache_of(const Scope& map);
/// The same, with these settings from now on.
std::shared_ptr<Cache> open(const Scope& scope, const LocalCacheOptions& options);

/// A cached value: `decoded` if it has been kept as the type asked for, else `bytes`.
struct Hit {
  std::shared_ptr<const void> decoded;
  std::string bytes;
  /// Tells this copy from the key's later ones.
  std::uint64_t serial = 0;
};

/// Looks in memory only.
bool find(Cache& cache, std::string_view key, const std::type_info& type, Hit& hit);
/// Keeps `hit.decoded` with the copy that it was made from, if that is still there.
void keep_decoded(Cache& cache, std::string_view key, const std::type_info& type, const Hit& hit);
std::vector<std::string> cached_keys(Cache& cache);

/// Turns a write of `RMap`'s into one that tells every cache, and leaves `call` unsent.
/// A read is moved through as it is.
PendingCall announced(Cache& cache, PendingCall& call);
/// The same, and turns a read by key into one that goes through the cache.
Pending<Reply> routed(Cache& cache, PendingCall& call);
/// A call that has already ended, with nil.
PendingCall answered(const Scope& scope);

Pending<Reply> preload(Cache& cache, const Scope& scope);
PendingCall clear_everywhere(Cache& cache, const Scope& scope);

/// A view that passes a map's calls through its cache, and then on to `View`.
template <class View>
struct Through {
  template <class T>
  using Return = typename View::template Return<T>;

  template <class Decode>
  auto deliver(PendingCall call, Decode decode) const {
    auto sent = [&] {
      if constexpr (view::Immediate<View>) {
        return routed(*cache, call);
      } else {
        return announced(*cache, call);
      }
    }();
    // A decoder looks in the original call for the key that its error names.
    return next.deliver(std::move(sent), [original = std::move(call), decode = std::move(decode)](
                                             Reply& reply) mutable { return decode(reply); });
  }

  Cache* cache;
  View next;
};

}  // namespace redgrid::detail::local_cache
