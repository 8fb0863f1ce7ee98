#pragma once

#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include "support/object_test.hpp"

/// Expects an expression to throw an `Error` with this code.
#define EXPECT_FAILS(code, ...) \
  EXPECT_EQ(::redgrid::test::errc_of([&] { return __VA_ARGS__; }), code) << #__VA_ARGS__

namespace redgrid::test {

/// The message of the `Error` that `action` throws; empty if it throws none.
template <class Action>
std::string message_of(Action&& action) {
  try {
    static_cast<void>(action());
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

/// Whether `part` occurs in `text`.
inline ::testing::AssertionResult mentions(std::string_view text, std::string_view part) {
  return ::testing::AssertionResult(text.contains(part))
         << "looked for \"" << part << "\" in \"" << text << '"';
}

}  // namespace redgrid::test
