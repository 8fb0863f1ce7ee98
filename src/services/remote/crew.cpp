#include "services/remote/crew.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include <redgrid/detail/cork.hpp>

namespace redgrid::detail::remote {
namespace {

constexpr auto quick_run = 50us;
constexpr std::size_t most_ahead = 128;
// How long a request waits before another worker is woken.
constexpr auto stall = 1ms;
// How long a method runs before its caller's cancellation is looked for, and how often.
constexpr auto lasting_run = 10ms;
constexpr auto cancellation_interval = 50ms;

}  // namespace

Crew::Crew(Site site, std::vector<Handler> handlers, std::size_t workers)
    : site_(std::move(site)),
      workers_(workers),
      pool_("redgrid-remote", workers),
      methods_(
          hold_user_code(engine_of(site_.queue), std::make_unique<Methods>(std::move(handlers)))),
      intake_(workers, 0, most_ahead) {}

// ---- Supply

std::size_t Crew::room() const {
  const std::scoped_lock lock(mutex_);
  return intake_.room();
}

bool Crew::has_room(Flow& supplier) {
  const std::scoped_lock lock(mutex_);
  if (stopped_) return false;
  if (intake_.room() == 0) idle_supplier_ = &supplier;
  return intake_.room() > 0;
}

void Crew::accept(std::vector<Queued> requests) {
  Lock lock(mutex_);
  if (stopped_) {
    lock.unlock();
    give_back(site_.queue, requests);
    return;
  }
  const Instant now = Clock::now();
  for (Queued& request : requests) intake_.add(std::move(request), now);
  review_by(now + stall);
  recruit(lock);
}

// ---- Work

// Wakes a worker, unless one is on its way. Ends the lock.
void Crew::recruit(Lock& lock) {
  if (intake_.waiting() == 0 || awake_ > intake_.running() || awake_ == workers_)
    return lock.unlock();
  ++awake_;
  ++engine_of(site_.queue).running_flows;  // so that a shutdown waits for the answers
  auto shift = [self = shared_from_this()] {
    self->work();
    --engine_of(self->site_.queue).running_flows;
  };
  lock.unlock();
  // Not at once: the worker may take the core before the next pop has been written.
  after_round([pool = pool_, shift = std::move(shift)]() mutable { pool.post(std::move(shift)); });
}

void Crew::work() {
  std::shared_ptr<Methods> methods;
  std::optional<Cork> cork;
  Scope replies;
  std::string caller;
  Lock lock(mutex_);
  methods = methods_;  // null only after `stop`, when nothing waits
  while (intake_.waiting() > 0) {
    const Queued request = intake_.begin();
    const bool more = intake_.waiting() > 0;
    lock.unlock();

    if (more && !cork) cork.emplace();
    const std::shared_ptr<Job> job = read(request, replies, caller);
    const bool quick = job && perform(job, *methods);

    lock.lock();
    std::erase(running_, job);
    // A crash loses what has been taken ahead, and only a caller that waits would learn of it.
    intake_.end(quick && job->request().awaited() ? Ahead::one_more : Ahead::none);
    if (idle_supplier_ && intake_.room() > 0) std::exchange(idle_supplier_, nullptr)->wake();
  }
  --awake_;
  lock.unlock();
}

// `replies` is the list of `caller`, kept from the last request because the next is often alike.
std::shared_ptr<Job> Crew::read(const Queued& request, Scope& replies, std::string& caller) const {
  Engine& engine = engine_of(site_.queue);
  try {
    RequestMessage message = read_request(request.bytes);
    if (!replies.target || message.caller != caller) {
      caller = message.caller;
      replies = reply_list(engine, caller);
    }
    return std::make_shared<Job>(std::move(message), replies);
  } catch (const Error& error) {
    const std::string text = std::string("dropped a request that names no caller (") +
                             error.what() + "); a Java caller must use JsonJacksonCodec";
    engine.log(LogLevel::warning, site_.queue.error(error.errc(), text).what());
    return nullptr;
  }
}

// Returns whether the job was quick.
bool Crew::perform(const std::shared_ptr<Job>& job, Methods& methods) {
  const auto found = std::ranges::find(methods.handlers, job->request().method, &Handler::name);
  const auto index = static_cast<std::size_t>(found - methods.handlers.begin());
  const bool known = found != methods.handlers.end();
  std::atomic<bool>* was_quick = known ? &methods.quick[index] : nullptr;
  const bool seems_quick = known && *was_quick && job->request().from_redgrid();
  {
    Lock lock(mutex_);
    running_.push_back(job);
    if (stopped_) job->request_stop();
    review_by(job->began() + cancellation_interval);
    if (!seems_quick) recruit(lock);
  }
  if (!seems_quick) Cork::release();
  const bool quick = job->run(site_, known ? &*found : nullptr) < quick_run;
  if (known) *was_quick = quick;
  return quick;
}

// ---- Oversight

void Crew::review_by(Instant time) {
  if (time >= next_review_) return;
  next_review_ = time;
  engine_of(site_.queue).loop.set_alarm(time, [crew = weak_from_this(), time] {
    if (const auto self = crew.lock()) self->review(time);
  });
}

void Crew::review(Instant planned) {
  Lock lock(mutex_);
  if (planned != next_review_) return;  // an earlier review has replaced this one
  next_review_ = never;
  const Instant now = Clock::now();

  std::vector<std::shared_ptr<Job>> lasting;
  if (now >= next_cancellation_check_) {
    next_cancellation_check_ = now + cancellation_interval;
    for (const auto& job : running_) {
      if (now - job->began() >= lasting_run) lasting.push_back(job);
    }
  }
  if (!running_.empty()) review_by(next_cancellation_check_);

  std::vector<Queued> surplus;
  if (intake_.idle() == 0 && intake_.surplus_due() <= now) surplus = intake_.shed_surplus();
  if (intake_.waiting() > 0) review_by(now + stall);
  const bool stalled = intake_.waiting() > 0 && now - intake_.oldest() >= stall;
  stalled ? recruit(lock) : lock.unlock();

  give_back(site_.queue, surplus);
  for (const auto& job : lasting) job->look_for_cancellation(site_);
}

// ---- The end

void Crew::stop() {
  Lock lock(mutex_);
  if (std::exchange(stopped_, true)) return;
  idle_supplier_ = nullptr;
  for (const auto& job : running_) job->request_stop();
  const std::vector<Queued> surplus = intake_.shed_all();
  lock.unlock();
  give_back(site_.queue, surplus);
}

void Crew::join() {
  Lock lock(mutex_);
  const std::shared_ptr<Methods> methods = std::move(methods_);
  lock.unlock();
  pool_.close(never);
}

}  // namespace redgrid::detail::remote
