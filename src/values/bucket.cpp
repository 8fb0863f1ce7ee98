#include <algorithm>
#include <cstdint>

#include <redgrid/values/bucket_core.hpp>

#include "core/target.hpp"
#include "executor/call.hpp"
#include "values/bucket_compare_and_set.lua.hpp"
#include "values/bucket_exchange.lua.hpp"

namespace redgrid::detail::bucket {
namespace {

constexpr Command swap_if_equal{.script = &lua::bucket_compare_and_set};
constexpr Command swap{.script = &lua::bucket_exchange};

CallBuilder expecting(const Scope& scope, const Content& expected) {
  CallBuilder call(scope, swap_if_equal);
  call.arg(expected ? "equal" : "absent").arg(expected ? *expected : std::string_view());
  return call;
}

}  // namespace

constexpr Kind kind{"RBucket"};

// Gets do not merge: MGET would hide a key of another type, and a script costs more than it saves.
constexpr Command get{.name = "GET", .effect = Effect::read};
constexpr Command size{.name = "STRLEN", .effect = Effect::read};
constexpr Command get_and_expire{.name = "GETEX"};
// MSET wants each key next to its value, so the key is an argument.
constexpr Command set{
    .name = "MSET",
    .merge = Merge::any_keys,
    .own_keys = true,
    .frame = [](const Target& target, CallBuilder& call) { call.arg(target.key); }};
constexpr Command set_with{.name = "SET"};

CallBuilder& expiring(const Scope& scope, CallBuilder& call, std::optional<Ttl> ttl) {
  if (!ttl) return call;
  if (ttl->length <= 0ms) {
    throw scope.error(Errc::invalid_argument, "a time to live must be positive");
  }
  return call.arg("PX").arg(ttl->length.count());
}

PendingCall compare_and_set(const Scope& scope, const Content& expected, const Content& next) {
  CallBuilder call = expecting(scope, expected);
  if (next) call.arg(*next);
  return call.build();
}

PendingCall exchange(const Scope& scope, const Content& next, std::optional<Ttl> ttl) {
  CallBuilder call(scope, swap);
  if (next) expiring(scope, call.arg(*next), ttl);
  return call.build();
}

void put_back(const Scope& scope, const Content& written, const Reply& answer) {
  CallBuilder call = expecting(scope, written);
  call.arg(answer[0].text());
  if (const std::int64_t left = answer[1].integer(); left >= 0) {
    call.arg("PX").arg(std::max<std::int64_t>(left, 1));
  }
  send_chore(call.build(), scope.timeout);
}

}  // namespace redgrid::detail::bucket
