#include <redgrid/collections/list_core.hpp>

#include "collections/list_filter.lua.hpp"
#include "collections/list_insert.lua.hpp"
#include "collections/list_remove_at.lua.hpp"
#include "collections/list_set.lua.hpp"
#include "executor/command.hpp"

namespace redgrid::detail::list {

constexpr Kind kind{"RList"};

constexpr Command insert_beside{.name = "LINSERT"};
constexpr Command trim{.name = "LTRIM"};

constexpr Command set{.script = &lua::list_set,
                      .frame = [](const Target&, CallBuilder& call) { call.shared("old"); }};
constexpr Command fast_set{.script = &lua::list_set,
                           .frame = [](const Target&, CallBuilder& call) { call.shared("none"); }};
constexpr Command insert{.script = &lua::list_insert};
constexpr Command remove_at{.script = &lua::list_remove_at, .takes_id = true};

constexpr Command remove_all{
    .script = &lua::list_filter,
    .frame = [](const Target&, CallBuilder& call) { call.shared("remove"); }};
constexpr Command retain_all{
    .script = &lua::list_filter,
    .frame = [](const Target&, CallBuilder& call) { call.shared("retain"); }};

}  // namespace redgrid::detail::list
