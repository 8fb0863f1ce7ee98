#pragma once

#include <array>
#include <cmath>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>

#include <redgrid/codec/coder.hpp>

namespace redgrid::test {

inline constexpr std::array all_codecs{Codec::plain, Codec::typed_json, Codec::jackson,
                                       Codec::kryo};

inline std::string unhex(std::string_view hex) {
  std::string bytes;
  for (std::size_t i = 0; i < hex.size(); i += 2) {
    bytes += static_cast<char>(std::stoi(std::string(hex.substr(i, 2)), nullptr, 16));
  }
  return bytes;
}

/// The rows of a tab-separated file in `data/`, without its heading.
inline std::vector<std::vector<std::string>> read_table(const std::string& name) {
  std::ifstream file(CODEC_DATA "/" + name);
  std::vector<std::vector<std::string>> rows;
  std::string line;
  std::getline(file, line);
  while (std::getline(file, line)) {
    auto& row = rows.emplace_back(1);
    for (const char c : line) {
      if (c == '\t') {
        row.emplace_back();
      } else {
        row.back() += c;
      }
    }
  }
  return rows;
}

/// Equality under which NaN equals itself and the two zeros differ.
template <class T>
bool identical(const T& a, const T& b) {
  if constexpr (std::floating_point<T>) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
  } else {
    return a == b;
  }
}

template <class T>
std::string encode(const std::type_identity_t<Coder<T>>& coder, const T& value) {
  std::string scratch = "left over";
  return std::string(coder.encode(value, scratch));
}

template <class T>
T decode(const Coder<T>& coder, std::string bytes) {
  return coder.decode(std::move(bytes));
}

/// The message with which encoding fails, as it must.
template <class T>
std::string encode_error(const std::type_identity_t<Coder<T>>& coder, const T& value) {
  try {
    ADD_FAILURE() << "encoded as " << testing::PrintToString(encode(coder, value));
  } catch (const Error& error) {
    EXPECT_EQ(error.errc(), Errc::encode_failed);
    return error.what();
  }
  return {};
}

/// The message with which decoding fails, as it must, leaving the bytes intact.
template <class T>
std::string decode_error(const Coder<T>& coder, const std::string& bytes) {
  std::string lent = bytes;
  try {
    static_cast<void>(coder.decode(std::move(lent)));
    ADD_FAILURE() << "decoded " << testing::PrintToString(bytes);
  } catch (const Error& error) {
    EXPECT_EQ(error.errc(), Errc::decode_failed);
    EXPECT_EQ(lent, bytes);  // NOLINT(bugprone-use-after-move): that is the promise
    return error.what();
  }
  return {};
}

}  // namespace redgrid::test
