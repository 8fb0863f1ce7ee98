#pragma once

namespace redgrid::test {

/// Stored by one source file that knows its JSON form, and by one that does not.
struct Account {
  int id = 0;
};

}  // namespace redgrid::test
