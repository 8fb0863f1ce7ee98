#pragma once

#include <string>

#include <redgrid/codec/coder.hpp>
#include <redgrid/detail/scope.hpp>
#include <redgrid/error.hpp>

namespace redgrid::detail {

/// The bytes of a key that decides where a call goes. An error names the object.
template <class K>
std::string encoded_key(const Scope& scope, const Coder<K>& coder, const K& key) {
  try {
    std::string scratch;
    return std::string(coder.encode(key, scratch));
  } catch (const Error& error) {
    throw scope.error(error.errc(), error.what());
  }
}

}  // namespace redgrid::detail
