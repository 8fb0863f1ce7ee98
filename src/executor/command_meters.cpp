#include "executor/command_meters.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include <redgrid/metrics.hpp>

#include "connection/resp.hpp"
#include "core/text.hpp"

namespace redgrid::detail {
namespace {

constexpr std::size_t longest_name = 32;

std::string command_of(const Call& call) {
  const Command& command = call.command();
  if (call.block != 0) return "MULTI";
  if (command.script != nullptr) return "EVAL";
  if (!command.name.empty()) return std::string(command.name);
  // A raw command is all arguments, and has at least its name.
  std::string_view words = call.words(Call::Part::own).bytes;
  return upper_case(resp::take_bulk(words).substr(0, longest_name));
}

CommandEvent event_of(const Call& call) {
  return {command_of(call), std::string(call.target().kind->label), call.target().key};
}

}  // namespace

void ReplyMeter::trace(const Request& request, const Reply& reply, const Address& server,
                       Instant now) {
  using std::chrono::system_clock;
  CommandEvent event = event_of(request.first());
  event.calls = request.load().calls;
  event.server = server.to_string();
  event.start = std::chrono::time_point_cast<system_clock::duration>(
      system_clock::now() - (Clock::now() - request.written_at));
  event.duration = now - request.written_at;
  if (reply.is_error()) event.error = interpret(reply.error()).errc();
  observers_.tell(event, event.key.size());
}

ReplyMeter& CommandMeters::add_meter() {
  const std::scoped_lock lock(mutex_);
  return others_.emplace_back(observers);
}

void CommandMeters::failed(const Call& call, Errc code) noexcept {
  if (call.command().route != Route::pinned) errors_.at(static_cast<std::size_t>(code)).add();
}

void CommandMeters::unanswered(const Call& call, Errc code) {
  failed(call, code);
  if (!observers.present() || call.command().route == Route::pinned) return;
  if (call.engine().forked()) return;  // the observers are the parent's
  CommandEvent event = event_of(call);
  event.start = std::chrono::system_clock::now();
  event.error = code;
  observers.tell(event, event.key.size());
}

void CommandMeters::report(CommandMetrics& metrics) const {
  const auto add = [&metrics](const ReplyMeter& meter) {
    metrics.requests += meter.requests_.value();
    meter.latency_.add_to(metrics.latency);
  };
  add(lanes);
  metrics.retries = retries.value();
  for (std::size_t code = 0; code < errors_.size(); ++code) {
    const std::uint64_t count = errors_[code].value();
    if (count > 0) metrics.errors.emplace(static_cast<Errc>(code), count);
  }
  const std::scoped_lock lock(mutex_);
  std::ranges::for_each(others_, add);
}

}  // namespace redgrid::detail
