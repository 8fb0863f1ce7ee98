#include <exception>
#include <string>

#include <redgrid/coordination/grant.hpp>
#include <redgrid/detail/decode.hpp>
#include <redgrid/views.hpp>

#include "coordination/hold.hpp"

namespace redgrid::detail {

Grant::~Grant() {
  if (!hold_ || engine_of(hold_->scope()).forked()) return;
  const Pending<bool> release = hold_->release();
  if (engine_of(hold_->scope()).stopping()) release.operation().hush();
  release.start();
}

bool release_now(Hold& hold) noexcept {
  Engine& engine = engine_of(hold.scope());
  if (engine.forked()) return false;
  try {
    return view::Blocking().deliver(hold.release(), decode::itself);
  } catch (const std::exception& error) {
    engine.log(LogLevel::warning, std::string("a release was not confirmed: ") + error.what());
    return false;
  }
}

}  // namespace redgrid::detail
