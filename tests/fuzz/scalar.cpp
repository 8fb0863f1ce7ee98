// Strings, numbers, booleans and bytes, as text, JSON and Kryo.

#include <cstdint>
#include <string>

#include "fuzz/round_trip.hpp"

namespace redgrid::fuzz {

void check(std::string_view input) {
  check_round_trip<bool>(input);
  check_round_trip<std::int32_t>(input);
  check_round_trip<std::int64_t>(input);
  check_round_trip<std::uint64_t>(input);
  check_round_trip<float>(input);
  check_round_trip<double>(input);
  check_round_trip<std::string>(input);
  check_round_trip<Bytes>(input);
}

}  // namespace redgrid::fuzz
