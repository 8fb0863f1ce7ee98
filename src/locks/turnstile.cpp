#include "locks/turnstile.hpp"

#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace redgrid::detail {

/// One client's lines of entrants. What it knows of the room is only a hint: at worst an entrant
/// asks in vain, or is called a round trip later, by the first one's answer.
class Turnstiles final : public Service {
  using State = Entrant::State;

 public:
  enum class Turn { sleep, ask, lead };

  explicit Turnstiles(Engine& /*engine*/) {}

  /// Puts the entrant in line if it is not yet. On its `last_chance` it may ask out of turn.
  Turn turn(Entrant& entrant, bool last_chance) {
    Change change(mutex_);
    Line& line = lines_[entrant.flow_.target().key];
    if (entrant.state_ == State::outside) {
      const bool unhindered = line.called == line.entrants.size();
      entrant.place_ = line.entrants.insert(line.entrants.end(), &entrant);
      entrant.state_ = State::parked;
      unhindered ? line.call(entrant) : line.call_those_that_fit(change);
    }
    const bool first = line.entrants.front() == &entrant;
    if (first || last_chance) line.call(entrant);
    if (entrant.state_ == State::parked) return Turn::sleep;
    return first && !last_chance ? Turn::lead : Turn::ask;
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

  void leave(Entrant& entrant) {
    Change change(mutex_);
    if (entrant.state_ == State::outside) return;
    const auto entry = lines_.find(entrant.flow_.target().key);
    entry->second.park(entrant);
    remove(entry, entrant, change);
  }

  void offer(const std::string& key, std::int64_t room) {
    Change change(mutex_);
    const auto entry = lines_.find(key);
    if (entry == lines_.end()) return;
    entry->second.room = room - entry->second.requested;
    entry->second.call_those_that_fit(change);
  }

 private:
  /// Holds the lock, and wakes flows after letting go of it.
  class Change {
   public:
    explicit Change(std::mutex& mutex) : lock_(mutex) {}
    ~Change() {
      lock_.unlock();
      for (const Ref<Flow>& flow : flows_) flow->wake();
    }
    void wake(const Entrant& entrant) { flows_.emplace_back(&entrant.flow_); }

   private:
    std::unique_lock<std::mutex> lock_;
    std::vector<Ref<Flow>> flows_;
  };

  struct Line {
    std::list<Entrant*> entrants;
    /// How many are asking or about to, and for how much.
    std::size_t called = 0;
    std::int64_t requested = 0;
    /// What should be left once they have it.
    std::int64_t room = 0;

    void call(Entrant& entrant) {
      if (std::exchange(entrant.state_, State::called) == State::called) return;
      ++called;
      requested += entrant.share_;
      room -= entrant.share_;
    }

    void park(Entrant& entrant) {
      if (std::exchange(entrant.state_, State::parked) == State::parked) return;
      --called;
      requested -= entrant.share_;
    }

    void call_those_that_fit(Change& change) {
      for (Entrant* entrant : entrants) {
        if (room <= 0 || called == entrants.size()) return;
        if (entrant->state_ == State::parked && entrant->share_ <= room) {
          call(*entrant);
          change.wake(*entrant);
        }
        if (entrant->share_ == Entrant::everything && entrant == entrants.front()) return;
      }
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
    // The next one has to take over the listening.
    const Entrant& first = *line.entrants.front();
    if (was_first && first.state_ == State::parked) change.wake(first);
  }

  std::mutex mutex_;
  Lines lines_;
};

Entrant::Entrant(Flow& flow, Instant deadline, Channel (*channel)(const Target&),
                 std::int64_t share)
    : flow_(flow),
      turnstiles_(flow.engine().service<Turnstiles>()),
      loop_(flow, deadline, channel),
      share_(share) {}

Entrant::~Entrant() { turnstiles_.leave(*this); }

Task<Attempt> Entrant::operator()() {
  const Turnstiles::Turn turn = turnstiles_.turn(*this, loop_.expired());
  if (turn == Turnstiles::Turn::sleep) co_return Attempt::queued();

  Admission admission;
  try {
    admission = co_await ask(turn == Turnstiles::Turn::lead);
  } catch (const Error&) {
    turnstiles_.answered(*this, admission);
    throw;
  }
  const Attempt outcome = turnstiles_.answered(*this, admission);
  if (!admission.granted) co_return outcome;
  const bool secured = co_await secure();
  co_return secured ? outcome : Attempt::refused(Duration());
}

void offer_room(const Target& target, std::int64_t room) {
  if (room > 0) target.engine->service<Turnstiles>().offer(target.key, room);
}

}  // namespace redgrid::detail
