#include <cstdlib>

#include <redgrid/error.hpp>

int main() {
  const redgrid::Error error(redgrid::Errc::timeout, "too slow");
  return error.code().message() == "timed out" ? EXIT_SUCCESS : EXIT_FAILURE;
}
