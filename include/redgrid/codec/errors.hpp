#pragma once

#include <string_view>

#include <redgrid/codec/codec.hpp>
#include <redgrid/error.hpp>

namespace redgrid::detail {

/// Throws `Errc::encode_failed`. The cause must not quote the value, which may be a secret.
[[noreturn]] void fail_encode(std::string_view cause);
/// Throws `Errc::decode_failed`. The cause must not quote the value, which may be a secret.
[[noreturn]] void fail_decode(std::string_view cause);
/// Throws `Errc::decode_failed` for a number that does not fit its C++ type.
[[noreturn]] void fail_out_of_range();

/// Rethrows the current exception as `Errc::encode_failed`.
[[noreturn]] void rethrow_as_encode_error();
/// Rethrows the current exception as `Errc::decode_failed`, naming any codec other than `tried`
/// that seems to have written `bytes`.
[[noreturn]] void rethrow_as_decode_error(Codec tried, std::string_view bytes);

}  // namespace redgrid::detail
