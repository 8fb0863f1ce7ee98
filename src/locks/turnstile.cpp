#include "locks/turnstile.hpp"

#include <exception>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "executor/executor.hpp"

namespace redgrid::detail {
namespace {

// How long a client may hand shares over among its own entrants, out of other clients' sight.
constexpr auto longest_handing_over = 8ms;
// How long a line that moves by itself has to stand still before its first entrant listens.
constexpr auto standstill = 2ms;
// How far past the wait's deadline a request that is under way is heard out.
constexpr auto overtime = 500ms;

/// Wakes an entrant in whichever way it sleeps, and may outlive it.
struct Bell {
  Ref<Flow> flow;
  std::optional<Sleeper> dozer;

  void operator()() const {
    flow->wake();
    if (dozer) dozer->wake();
  }
};

void ready_to_send(Call& call, Instant now) {
  call.master_only = true;
  call.deadline = now + call.scope().timeout;
}

}  // namespace

/// One client's lines of entrants. What it knows of the room is only a hint: at worst an entrant
/// asks in vain, or is called a round trip later, by the first one's answer.
///
/// A hand-over frees nothing that another client could take. So a run of them is short, and begins
/// only after a release has been announced and no other client was listening.
class Turnstiles final : public Service {
  using State = Entrant::State;

 public:
  enum class Turn { sleep, ask, lead, collect };

  explicit Turnstiles(Engine& engine) : engine_(engine) {}

  /// Puts the entrant in line if it is not yet. On its `last_chance` it may ask out of turn.
  Turn turn(Entrant& entrant, bool last_chance) {
    Change change(mutex_);
    entrant.summoned_.store(false, std::memory_order_relaxed);
    if (entrant.state_ == State::carried) {
      return last_chance || entrant.prepared_->done() ? Turn::collect : Turn::sleep;
    }
    Line& line = lines_[entrant.flow_.target().key];
    if (entrant.state_ == State::outside) {
      const bool unhindered = line.asking == line.entrants.size();
      entrant.place_ = line.entrants.insert(line.entrants.end(), &entrant);
      entrant.state_ = State::parked;
      unhindered ? line.call(entrant) : line.call_those_that_fit(change);
    }
    const bool first = line.entrants.front() == &entrant;
    if (first || last_chance) line.call(entrant, State::probing);
    if (entrant.state_ == State::parked) return Turn::sleep;
    return first && !last_chance ? Turn::lead : Turn::ask;
  }

  void stand_by(Entrant& entrant, Call& request) {
    const std::scoped_lock lock(mutex_);
    entrant.prepared_ = &request;
  }

  /// Takes note of an answer, and says how a refused entrant is to sleep.
  Attempt answered(Entrant& entrant, const Admission& admission) {
    Change change(mutex_);
    const auto entry = lines_.find(entrant.flow_.target().key);
    Line& line = entry->second;
    line.park(entrant);
    line.room = admission.room - line.requested;
    if (admission.granted) {
      remove(entry, entrant, change);
      return Attempt::done();
    }
    line.call_those_that_fit(change);
    const bool first = line.entrants.front() == &entrant;
    return first ? Attempt::refused(admission.pause) : Attempt::queued();
  }

  /// Takes the entrant out of line, unless a release has sent its request: that is then returned,
  /// and has to be answered first.
  Call* leave(Entrant& entrant) {
    Change change(mutex_);
    if (entrant.state_ == State::carried) return entrant.prepared_;
    if (entrant.state_ == State::outside) return nullptr;
    const auto entry = lines_.find(entrant.flow_.target().key);
    entry->second.park(entrant);
    remove(entry, entrant, change);
    return nullptr;
  }

  /// Returns the release and the requests that are to follow it, or nothing if there are none.
  std::vector<Ref<Call>> board(Call& release, std::int64_t room) {
    std::vector<Ref<Call>> run;
    const std::scoped_lock lock(mutex_);
    const auto entry = lines_.find(release.target().key);
    if (entry == lines_.end()) return run;
    Line& line = entry->second;
    const Instant now = Clock::now();
    if (line.run_ends.value_or(now) <= now) return run;

    for (Entrant* entrant : line.entrants) {
      const bool fits = entrant->share_ <= room;
      if (entrant->state_ == State::parked && fits && entrant->prepared_ != nullptr) {
        if (run.empty()) run.emplace_back(&release);
        run.emplace_back(entrant->prepared_);
        line.carry(*entrant, now);
        room -= entrant->share_;
      } else if (run.empty() && line.is_next(*entrant)) {
        break;
      }
      if (room == 0) break;
    }
    if (!run.empty() && line.run_ends == never) line.run_ends = now + longest_handing_over;
    return run;
  }

  void offer(const Target& target, std::int64_t room, std::optional<std::int64_t> told) {
    Change change(mutex_);
    const auto entry = lines_.find(target.key);
    if (entry == lines_.end()) return;
    Line& line = entry->second;
    if (told) {
      const bool alone = *told == 0 || (*told == 1 && engine_.service<Subscriber>().subscribed(
                                                          line.entrants.front()->channel_(target)));
      line.run_ends = alone ? std::optional(never) : std::nullopt;
    }
    if (room <= 0) return;
    line.room = room - line.requested;
    line.call_those_that_fit(change);
  }

  void stop() override {
    Change change(mutex_);
    for (const auto& [key, line] : lines_) {
      for (Entrant* entrant : line.entrants) change.wake(*entrant);
    }
  }

 private:
  /// Holds the lock, and wakes entrants after letting go of it.
  class Change {
   public:
    explicit Change(std::mutex& mutex) : lock_(mutex) {}
    ~Change() {
      lock_.unlock();
      for (const Bell& ring : bells_) ring();
    }
    void wake(Entrant& entrant) {
      entrant.summoned_ = true;
      bells_.push_back({&entrant.flow_, entrant.dozer_});
    }

   private:
    std::unique_lock<std::mutex> lock_;
    std::vector<Bell> bells_;
  };

  struct Line {
    std::list<Entrant*> entrants;
    /// How many are not parked.
    std::size_t asking = 0;
    /// What those ask for that no release carries.
    std::int64_t requested = 0;
    /// What should be left once they have it.
    std::int64_t room = 0;
    /// Empty while other clients may be waiting, and `never` until the run has begun.
    std::optional<Instant> run_ends;
    /// Whether `watch` has an alarm set, and whether the line has moved since.
    bool watched = false;
    bool moved = false;

    /// An entrant that is `probing` asks although no room is known.
    void call(Entrant& entrant, State state = State::called) {
      if (entrant.state_ != State::parked) return;
      entrant.state_ = state;
      ++asking;
      requested += entrant.share_;
      room -= entrant.share_;
    }

    void carry(Entrant& entrant, Instant now) {
      entrant.state_ = State::carried;
      entrant.carried_ = now;
      ++asking;
      ready_to_send(*entrant.prepared_, now);
      when_done(*entrant.prepared_, Bell{&entrant.flow_, entrant.dozer_});
    }

    void park(Entrant& entrant) {
      entrant.prepared_ = nullptr;
      const State state = std::exchange(entrant.state_, State::parked);
      if (state != State::parked) --asking;
      if (state == State::called || state == State::probing) requested -= entrant.share_;
    }

    [[nodiscard]] bool bars_the_way(const Entrant& entrant) const {
      return entrant.share_ == Entrant::everything && &entrant == entrants.front();
    }

    /// Whether a hand-over to someone behind the entrant would take what is due to it.
    [[nodiscard]] bool is_next(const Entrant& entrant) const {
      return entrant.state_ == State::parked || entrant.state_ == State::probing ||
             bars_the_way(entrant);
    }

    void call_those_that_fit(Change& change) {
      for (Entrant* entrant : entrants) {
        if (room <= 0 || asking == entrants.size()) return;
        if (entrant->state_ == State::parked && entrant->share_ <= room) {
          call(*entrant);
          change.wake(*entrant);
        }
        if (bars_the_way(*entrant)) return;
      }
    }

    void have_first_listen(Change& change) const {
      if (entrants.front()->state_ == State::parked) change.wake(*entrants.front());
    }
  };
  using Lines = std::unordered_map<std::string, Line>;

  void remove(Lines::iterator entry, Entrant& entrant, Change& change) {
    Line& line = entry->second;
    const bool was_first = line.entrants.front() == &entrant;
    line.entrants.erase(entrant.place_);
    entrant.state_ = State::outside;
    if (line.entrants.empty()) {
      lines_.erase(entry);
      return;
    }
    line.call_those_that_fit(change);
    if (!was_first) return;
    // The next one has to take over the listening, unless a release comes for it first.
    if (!line.run_ends) return line.have_first_listen(change);
    line.moved = std::exchange(line.watched, true);
    if (!line.moved) watch(entry->first);
  }

  void watch(const std::string& key) {
    engine_.loop.set_alarm(Clock::now() + standstill, [this, key] {
      Change change(mutex_);
      const auto entry = lines_.find(key);
      if (entry == lines_.end()) return;
      Line& line = entry->second;
      line.watched = std::exchange(line.moved, false);
      line.watched ? watch(key) : line.have_first_listen(change);
    });
  }

  Engine& engine_;
  std::mutex mutex_;
  Lines lines_;
};

Entrant::Entrant(Flow& flow, Instant deadline, Channel (*channel)(const Target&),
                 std::int64_t share)
    : flow_(flow),
      turnstiles_(flow.engine().service<Turnstiles>()),
      loop_(flow, deadline, channel),
      channel_(channel),
      share_(share) {
  if (flow.undisturbed() && deadline >= never) dozer_ = Sleeper::current();
}

Task<bool> Entrant::enter() {
  bool entered = false;
  std::exception_ptr failure;
  try {
    entered = co_await loop_.run(*this);
  } catch (...) {
    failure = std::current_exception();
  }
  if (Call* request = turnstiles_.leave(*this)) {
    // `ask` sees to a request in doubt, and a grant is undone with the entrant.
    request->cancel();
    co_await flow_.outwait(*request, never);
    try {
      co_await ask(false);
    } catch (...) {  // the wait has failed already
    }
    turnstiles_.answered(*this, {.granted = true});
  }
  if (failure) std::rethrow_exception(failure);
  co_return entered;
}

Task<Attempt> Entrant::operator()() {
  using Turn = Turnstiles::Turn;
  Turn turn = turnstiles_.turn(*this, loop_.expired());
  for (; turn == Turn::sleep; turn = turnstiles_.turn(*this, false)) {
    stand_by();
    if (!dozer_) co_return Attempt::queued();
    doze();
  }
  if (turn == Turn::collect && !prepared_->done()) {
    co_await flow_.outwait(*prepared_, loop_.deadline() + overtime);
  }

  Admission admission;
  try {
    admission = co_await ask(turn == Turn::lead);
  } catch (...) {
    turnstiles_.answered(*this, admission);
    throw;
  }
  const Attempt outcome = turnstiles_.answered(*this, admission);
  if (!admission.granted) {
    if (!loop_.expired()) stand_by();
    co_return outcome;
  }
  const bool secured = co_await secure();
  co_return secured ? outcome : Attempt::refused(Duration());
}

void Entrant::stand_by() {
  if (prepared_ != nullptr) return;
  if (Call* request = prepare()) turnstiles_.stand_by(*this, *request);
}

void Entrant::doze() {
  loop_.begin_waiting();
  dozer_->sleep_until([this] {
    return summoned_ || (prepared_ != nullptr && prepared_->done()) || flow_.interrupted();
  });
  flow_.throw_if_interrupted();
}

Task<> hand_over(Flow& flow, Call& release, std::int64_t room) {
  if (room <= 0 || flow.interrupted()) co_return;
  const std::vector<Ref<Call>> run = flow.engine().service<Turnstiles>().board(release, room);
  if (run.empty()) co_return;

  ready_to_send(release, Clock::now());
  release.chore = true;
  flow.engine().service<Executor>().submit(run);
  if (flow.undisturbed()) {
    release.wait();
  } else {
    when_done(release, Bell{&flow, std::nullopt});
    co_await flow.outwait(release, never);
  }
}

void offer_room(const Target& target, std::int64_t room, std::optional<std::int64_t> told) {
  if (room > 0 || told) target.engine->service<Turnstiles>().offer(target, room, told);
}

}  // namespace redgrid::detail
