#pragma once

#include <string_view>

#include <redgrid/config.hpp>

namespace redgrid::test {

/// The servers that a test program's object tests share, started on first use.
///
/// REDGRID_TEST_DEPLOYMENT names the kind; CTest runs a program once for each.
/// REDGRID_TEST_URL replaces the single server by one that exists already.
struct Deployment {
  static const Deployment& shared();

  std::string_view kind;
  Config config;
};

}  // namespace redgrid::test
