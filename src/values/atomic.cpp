#include <array>
#include <charconv>
#include <cmath>

#include <redgrid/values/atomic.hpp>

#include "connection/resp.hpp"
#include "executor/shortcut.hpp"
#include "values/atomic_add_double.lua.hpp"
#include "values/atomic_add_long.lua.hpp"
#include "values/atomic_compare_and_set.lua.hpp"

namespace redgrid::detail::atomic {
namespace {

// Only for a caller that waits: it has no later call that could overtake the script after an error.
std::size_t write_lone_addition(WriteBuffer& out, Shortcut::Calls calls) {
  const Call& call = *calls.front();
  if (calls.size() > 1 || !call.blocks_caller) return 0;
  resp::begin_command(out, 3);
  resp::bulk(out, "INCRBY");
  resp::raw(out, call.words(Call::Part::keys).bytes);
  resp::raw(out, call.words(Call::Part::own).bytes);
  return 1;
}

constexpr Shortcut lone_addition{
    write_lone_addition, [](Reply& sum, Shortcut::Calls /*calls*/) { return std::move(sum); }};

constexpr Command add_long{.script = &lua::atomic_add_long,
                           .merge = Merge::same_keys,
                           .split = Split::element,
                           .shortcut = &lone_addition};
constexpr Command add_double{.script = &lua::atomic_add_double};
constexpr Command swap_if_equal{.script = &lua::atomic_compare_and_set};

template <class Number>
Number parse(Reply& stored) {
  return decode::Value<Number>{Codec::plain}(stored);
}

}  // namespace

constexpr Kind long_kind{"RAtomicLong"};
constexpr Kind double_kind{"RAtomicDouble"};

std::string text(const Scope& /*scope*/, std::int64_t number) { return std::to_string(number); }

std::string text(const Scope& scope, double number) {
  if (!std::isfinite(number)) throw scope.error(Errc::invalid_argument, "a number must be finite");
  std::array<char, 400> digits{};  // the smallest double has 324 decimals
  const auto written =
      std::to_chars(digits.data(), digits.data() + digits.size(), number, std::chars_format::fixed);
  return {digits.data(), written.ptr};
}

PendingCall add(const Scope& scope, std::int64_t amount) {
  return CallBuilder(scope, add_long).arg(amount).build();
}

PendingCall add(const Scope& scope, double amount) {
  return CallBuilder(scope, add_double).arg(text(scope, amount)).build();
}

Addition<std::int64_t> addition(Reply& answer, std::int64_t amount) {
  if (answer.is_list()) {
    parse<std::int64_t>(answer[0]);  // mostly throws, and names the likely codec
    fail_decode("expected a decimal integer without a plus sign or leading zeros");
  }
  const std::int64_t sum = answer.is_text() ? parse<std::int64_t>(answer) : answer.integer();
  return {sum - amount, sum};
}

Addition<double> addition(Reply& answer, double /*amount*/) {
  return {parse<double>(answer[0]), parse<double>(answer[1])};
}

PendingCall compare_and_set(const Scope& scope, std::int64_t expected, std::int64_t next) {
  return CallBuilder(scope, swap_if_equal).arg("text").arg(expected).arg(next).build();
}

PendingCall compare_and_set(const Scope& scope, double expected, double next) {
  CallBuilder call(scope, swap_if_equal);
  return call.arg("value").arg(text(scope, expected)).arg(text(scope, next)).build();
}

}  // namespace redgrid::detail::atomic
