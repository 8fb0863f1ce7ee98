#pragma once

#include <cmath>
#include <string>
#include <string_view>
#include <type_traits>

#include <redgrid/codec/coder.hpp>

#include "fuzz/target.hpp"

namespace redgrid::fuzz {

/// In each codec, `bytes` are refused or hold a `T`, which comes back the same from being stored.
template <class T>
void check_round_trip(std::string_view bytes) {
  for (const Codec codec : {Codec::plain, Codec::typed_json, Codec::jackson, Codec::kryo}) {
    const Coder<T> coder(codec);
    const auto encode = [&](const T& value) {
      std::string scratch;
      return std::string(coder.encode(value, scratch));
    };
    const auto value =
        attempt(Errc::decode_failed, [&] { return coder.decode(std::string(bytes)); });
    if (!value) continue;
    const auto stored = attempt(Errc::encode_failed, [&] { return encode(*value); });
    if (!stored) continue;
    const T again = coder.decode(std::string(*stored));
    if constexpr (std::is_floating_point_v<T>) {
      require(again == *value || (std::isnan(again) && std::isnan(*value)), "a number is kept");
    } else if constexpr (detail::Scalar<T>) {
      require(again == *value, "a value is kept");
    } else {
      // By its bytes, because it may hold a NaN.
      require(encode(again) == *stored, "a struct is kept");
    }
  }
}

}  // namespace redgrid::fuzz
