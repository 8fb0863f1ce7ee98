#include "chaos/client/crew.hpp"

#include <algorithm>
#include <functional>
#include <string>

#include <redgrid/error.hpp>

#include "chaos/patience.hpp"

namespace redgrid::chaos {
namespace {

/// Runs `action`, and says whether it ended without an error.
bool survives(const Worker& worker, const std::function<void()>& action) {
  const Time begin = now();
  try {
    action();
    return true;
  } catch (const Error& error) {
    worker.site.history.record({.kind = Kind::error,
                                .object = worker.name,
                                .id = worker.thread_name,
                                .begin = begin,
                                .end = now(),
                                .value = error.code().value(),
                                .note = error.what()});
    return false;
  }
}

bool report_stuck(const Worker& worker, const char* why) {
  worker.site.history.record(
      {.kind = Kind::stuck, .object = worker.name, .id = worker.thread_name, .note = why});
  return false;
}

}  // namespace

Crew::Crew(const Site& site, const std::vector<Workload>& chosen, std::uint32_t seed) {
  for (const Workload& workload : chosen) {
    for (int i = 0; i < workload.threads; ++i) {
      const std::string name(workload.name);
      const std::string thread = site.name + '.' + name + '.' + std::to_string(i);
      members_.push_back(
          {workload, {site, site.clients.front(), name, thread, Dice(seed, thread)}, i == 0});
    }
  }
  for (Member& member : members_) {
    member.thread = std::jthread([&](const std::stop_token& stop) { run(member, stop); });
  }
}

void Crew::work(int round) {
  const std::scoped_lock lock(mutex_);
  resting_ = false;
  for (Member& member : members_) {
    member.worker.round = round;
    member.busy = true;
  }
  changed_.notify_all();
}

bool Crew::rest() {
  std::unique_lock lock(mutex_);
  resting_ = true;
  changed_.notify_all();
  lock.unlock();
  const bool ended = patiently(1min, [&] {
    const std::scoped_lock look(mutex_);
    return std::ranges::none_of(members_, &Member::busy);
  });
  lock.lock();
  for (const Member& member : members_) {
    if (member.busy) report_stuck(member.worker, "hangs or keeps failing after the last fault");
  }
  return ended;
}

bool Crew::visit(void (*Workload::*duty)(Worker&)) {
  return std::ranges::all_of(members_, [&](Member& member) {
    const auto visit_one = [&] { (member.workload.*duty)(member.worker); };
    return !member.leads || patiently(2s, [&] { return survives(member.worker, visit_one); }) ||
           report_stuck(member.worker, "cannot be read at rest");
  });
}

void Crew::run(Member& member, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return member.busy; })) {
    lock.unlock();
    work_until_rest(member);
    lock.lock();
    member.busy = false;
  }
}

void Crew::work_until_rest(Member& member) {
  // So many answers show a recovery too: a semaphore whose permits were lost has none to give.
  constexpr int enough_answers = 20;
  Worker& worker = member.worker;
  Event work{.kind = Kind::work, .object = worker.name, .id = worker.thread_name};
  for (int answers = 0; answers < enough_answers;) {
    std::unique_lock lock(mutex_);
    const bool calm =
        changed_.wait_for(lock, worker.dice.millis(100, 1500), [&] { return resting_; });
    lock.unlock();

    bool worked = false;
    const bool answered = survives(worker, [&] { worked = member.workload.step(worker); });
    // A mortal process does only a part of some workloads, which must not pass for progress.
    work.value += worked && worker.round > 0 && !worker.site.mortal ? 1 : 0;
    if (!calm) continue;
    if (worked) break;
    answers += answered ? 1 : 0;
    std::this_thread::sleep_for(100ms);
  }
  worker.site.history.record(work);
}

}  // namespace redgrid::chaos
