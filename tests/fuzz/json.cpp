// Free-form JSON and a struct with Java classes. Our reader agrees with nlohmann's.

#include <string>

#include <redgrid/json.hpp>

#include "codec/example_types.hpp"
#include "fuzz/round_trip.hpp"

namespace redgrid::fuzz {

void check(std::string_view input) {
  check_round_trip<nlohmann::json>(input);
  check_round_trip<test::User>(input);

  const Coder<nlohmann::json> coder(Codec::plain);
  const auto ours = attempt(Errc::decode_failed, [&] { return coder.decode(std::string(input)); });
  const auto theirs = nlohmann::json::parse(input, nullptr, false);
  if (ours && !theirs.is_discarded()) require(*ours == theirs, "JSON is read as nlohmann reads it");
}

}  // namespace redgrid::fuzz
