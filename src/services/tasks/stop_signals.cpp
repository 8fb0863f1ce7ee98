#include "services/tasks/stop_signals.hpp"

#include <cstddef>
#include <utility>

#include "services/tasks/layout.hpp"

namespace redgrid::detail::tasks {

StopSignals::Scoped::Scoped(StopSignals& signals, std::string_view tag,
                            const std::stop_token& claim_lost)
    : signals_(signals), relay_(claim_lost, Relay{source_}) {
  {
    const std::scoped_lock lock(signals_.mutex_);
    entry_ = signals_.running_.insert(signals_.running_.end(), {tag, source_});
  }
  if (signals_.stops(tag)) source_.request_stop();
}

StopSignals::Scoped::~Scoped() {
  const std::scoped_lock lock(signals_.mutex_);
  signals_.running_.erase(entry_);
}

StopSignals::StopSignals(Scope executor)
    : executor_(std::move(executor)), channel_(cancellations_channel(*executor_.target)) {
  engine().service<Subscriber>().add(channel_, *this);
}

StopSignals::~StopSignals() {
  if (!engine().forked()) engine().service<Subscriber>().remove(channel_, *this, 0ms);
}

bool StopSignals::stops(std::string_view tag) {
  const std::scoped_lock lock(mutex_);
  return all_ || cancelled_.contains(tag);
}

bool StopSignals::cancelled(std::string_view tag) {
  const std::scoped_lock lock(mutex_);
  return cancelled_.contains(tag);
}

void StopSignals::stop_all() {
  const std::scoped_lock lock(mutex_);
  all_ = true;
  for (const Running& task : running_) fire(task);
}

void StopSignals::on_message(std::string_view /*channel*/, const std::string& tag) {
  constexpr std::size_t remembered = 10'000;
  const std::scoped_lock lock(mutex_);
  if (history_.size() == remembered) {
    cancelled_.erase(history_.front());
    history_.pop_front();
  }
  if (!cancelled_.contains(tag)) cancelled_.insert(history_.emplace_back(tag));
  for (const Running& task : running_) {
    if (task.tag == tag) fire(task);
  }
}

// Stop callbacks are user code.
void StopSignals::fire(const Running& task) const {
  engine().signals.post([source = task.source]() mutable { source.request_stop(); });
}

}  // namespace redgrid::detail::tasks
