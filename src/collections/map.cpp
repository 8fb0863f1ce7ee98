#include <redgrid/collections/map_core.hpp>

#include "collections/map_change.lua.hpp"
#include "collections/map_contains_value.lua.hpp"
#include "executor/command.hpp"

namespace redgrid::detail::map {
namespace {

constexpr Command read(std::string_view name) { return {.name = name, .effect = Effect::read}; }

// See map_change.lua for the three words.
constexpr Command change(void (*frame)(const Target&, CallBuilder&)) {
  return {.script = &lua::map_change,
          .merge = Merge::same_keys,
          .split = Split::element,
          .frame = frame};
}

}  // namespace

constexpr Kind kind{"RMap"};

constexpr Command get{
    .name = "HMGET", .effect = Effect::read, .merge = Merge::same_keys, .split = Split::element};
constexpr Command get_all = read("HMGET");
constexpr Command contains = read("HEXISTS");
constexpr Command contains_value{.script = &lua::map_contains_value, .effect = Effect::read};
constexpr Command value_size = read("HSTRLEN");
constexpr Command size = read("HLEN");
constexpr Command read_all_keys = read("HKEYS");
constexpr Command read_all_values = read("HVALS");
constexpr Command read_all_entries = read("HGETALL");
// A cursor means nothing to another server.
constexpr Command scan{.name = "HSCAN", .effect = Effect::master_read};

constexpr Command put{
    .name = "HSET", .merge = Merge::same_keys, .split = Split::element, .looks_up = "HMGET"};
constexpr Command fast_put{.name = "HSET", .merge = Merge::same_keys};
constexpr Command fast_put_if_absent{.name = "HSETNX"};
constexpr Command fast_remove{.name = "HDEL"};
constexpr Command clear{.name = "UNLINK"};
constexpr Command add_integer{.name = "HINCRBY"};
constexpr Command add_floating{.name = "HINCRBYFLOAT"};

constexpr Command put_if_absent =
    change([](const Target&, CallBuilder& c) { c.shared("absent").shared("set").shared("old"); });
constexpr Command replace =
    change([](const Target&, CallBuilder& c) { c.shared("present").shared("set").shared("old"); });
constexpr Command fast_replace =
    change([](const Target&, CallBuilder& c) { c.shared("present").shared("set").shared("flag"); });
constexpr Command replace_if_equal =
    change([](const Target&, CallBuilder& c) { c.shared("equal").shared("set").shared("flag"); });
constexpr Command remove =
    change([](const Target&, CallBuilder& c) { c.shared("present").shared("del").shared("old"); });
constexpr Command remove_if_equal =
    change([](const Target&, CallBuilder& c) { c.shared("equal").shared("del").shared("flag"); });

void require_decimal(const Scope& scope, std::string_view one) {
  if (one == "1" || one == "1.0") return;
  throw scope.error(Errc::invalid_argument,
                    "add_and_get needs values stored as decimal text; give them Codec::plain, or "
                    "use merge");
}

}  // namespace redgrid::detail::map
