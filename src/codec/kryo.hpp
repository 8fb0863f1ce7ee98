#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <redgrid/codec/stored_scalar.hpp>

namespace redgrid::detail::kryo {

// Each appends a type tag and the value, as Redisson's `Kryo5Codec` does with its default options.
void append(bool value, std::string& out);
void append(std::int32_t value, std::string& out);
void append(std::int64_t value, std::string& out);
void append(float value, std::string& out);
void append(double value, std::string& out);
void append(std::string_view value, std::string& out);
void append(const Bytes& value, std::string& out);

/// Reads all of `bytes`, of whichever supported type they are.
StoredScalar parse(std::string_view bytes);

}  // namespace redgrid::detail::kryo
