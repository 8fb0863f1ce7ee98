#include "transactions/store.hpp"

#include <string>

#include <redgrid/collections/map_cache_core.hpp>
#include <redgrid/collections/set_cache_core.hpp>

namespace redgrid::detail::transaction {

constexpr Store bucket_store{.name = "bucket", .single = true};
constexpr Store map_store{.name = "map"};
constexpr Store set_store{.name = "set"};

constexpr Store map_cache_store{
    .name = "map_cache",
    .frame =
        [](const Target& cache, Writes, StepBuilder& call) {
          for (const std::string& key : map_cache::kind.side_keys(cache)) call.key(key);
        },
    .follow_up = [](const Scope& cache, Writes) { map_cache::sweep_soon(*cache.target); },
};

constexpr Store set_cache_store{
    .name = "set_cache",
    .frame = [](const Target& cache, Writes,
                StepBuilder& call) { call.arg(set_cache::expired_channel(cache)); },
    .follow_up = [](const Scope& cache, Writes) { set_cache::sweep_soon(*cache.target); },
};

}  // namespace redgrid::detail::transaction
