#pragma once

#include <string>

#include <redgrid/codec/coder.hpp>
#include <redgrid/detail/scope.hpp>
#include <redgrid/error.hpp>

namespace redgrid::detail {

/// The bytes of a value that is not simply an argument of a call. An error names the object.
template <class T>
std::string encode_for(const Scope& scope, const Coder<T>& coder, const T& value) {
  std::string scratch;
  try {
    return std::string(coder.encode(value, scratch));
  } catch (const Error& error) {
    throw scope.error(error.errc(), error.what());
  }
}

}  // namespace redgrid::detail
