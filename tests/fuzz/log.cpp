// Stands in for the default sink of a `Config`, which would bring the engine's threads with it.

#include <redgrid/log.hpp>

#include "fuzz/target.hpp"

void redgrid::log_to_stderr(LogLevel /*level*/, std::string_view /*message*/) {
  fuzz::require(false, "reading settings logs nothing");
}
