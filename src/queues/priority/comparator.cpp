#include "queues/priority/comparator.hpp"

#include <algorithm>
#include <cstddef>
#include <list>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "queues/priority/priority.hpp"
#include "queues/priority/priority_add_between.lua.hpp"
#include "queues/priority/priority_sample.lua.hpp"

namespace redgrid::detail::priority {
namespace {

constexpr Command sample{.script = &lua::priority_sample, .effect = Effect::master_read};
constexpr Command add_between{
    .script = &lua::priority_add_between, .effect = Effect::receipted, .own_keys = true};

constexpr std::size_t longest_run = 1000;
constexpr auto longest_block = 500ms;

bool precedes(const Scope& queue, std::string_view a, std::string_view b) {
  try {
    return (*order_of(queue).less)(a, b);
  } catch (const Error& error) {
    throw queue.error(error.errc(), error.what());
  }
}

/// An answer of `priority_sample.lua`.
struct Samples {
  [[nodiscard]] std::int64_t list_length() const { return reply[0].integer(); }
  [[nodiscard]] std::size_t size() const { return reply.elements().size() / 2; }
  [[nodiscard]] std::int64_t index(std::size_t i) const { return reply[2 * i + 1].integer(); }
  [[nodiscard]] const std::string& element(std::size_t i) const { return reply[2 * i + 2].text(); }

  const Reply& reply;
};

class Turn;

/// Lines up one client's adds to each queue. Side by side they would spoil each other's gaps.
struct Lines final : Service {
  explicit Lines(Engine& /*engine*/) {}

  std::mutex mutex;
  std::unordered_map<std::string, std::list<Turn*>> by_key;
};

/// A flow's place in its queue's line.
class Turn {
 public:
  explicit Turn(Flow& flow) : flow_(flow), lines_(flow.engine().service<Lines>()) {
    const std::scoped_lock lock(lines_.mutex);
    line_ = &lines_.by_key[flow.target().key];
    place_ = line_->insert(line_->end(), this);
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    const std::scoped_lock lock(lines_.mutex);
    line_->erase(place_);
    if (line_->empty()) {
      lines_.by_key.erase(flow_.target().key);
    } else {
      line_->front()->flow_.wake();
    }
  }

  Task<> come() {
    // A blocked thread may be of the callback pool, and the very one that those ahead need.
    const Instant out_of_turn = flow_.undisturbed() ? Clock::now() + longest_block : never;
    while (!has_come() && Clock::now() < out_of_turn) {
      // A shutdown lets calls that are under way finish.
      if (!flow_.engine().stopping()) flow_.throw_if_interrupted();
      co_await flow_.sleep_until(out_of_turn);
    }
  }

  /// Spares those behind from finding out, one timeout after another, that the server is away.
  void turn_others_away() {
    const std::scoped_lock lock(lines_.mutex);
    for (Turn* turn : *line_) turn->turned_away_ = true;
  }

 private:
  [[nodiscard]] bool has_come() const {
    const std::scoped_lock lock(lines_.mutex);
    if (turned_away_) {
      throw flow_.scope().error(Errc::unreachable,
                                "not added, because the server did not answer an earlier add");
    }
    return line_->front() == this;
  }

  Flow& flow_;
  Lines& lines_;
  std::list<Turn*>* line_;
  std::list<Turn*>::iterator place_;
  bool turned_away_ = false;
};

// Tries to insert the first of the sorted elements, with those that belong in the same gap.
Task<> insert_run(Flow& flow, std::deque<std::string>& elements, Patience patience) {
  const Scope& queue = flow.scope();
  const Gap gap = co_await find_gap(flow, queue, elements.front());
  // With a successor to compare with, the search has ended on a thread for user code.
  CallBuilder call = begin(queue, add_between);
  gap.describe(call);
  auto end = elements.begin();
  do {
    call.arg(*end++);
  } while (end != elements.end() && std::cmp_less(end - elements.begin(), longest_run) &&
           (!gap.successor || precedes(queue, *end, *gap.successor)));

  try {
    const Reply inserted = co_await send_unlocked(flow, call.build(), patience);
    if (inserted.integer() != 0) elements.erase(elements.begin(), end);
  } catch (const Error& error) {
    if (error.errc() == Errc::outcome_unknown) elements.erase(elements.begin(), end);
    throw;
  }
}

}  // namespace

void Gap::describe(CallBuilder& call) const {
  call.arg(position).arg(successor ? "0" : "1").arg(predecessor).arg(successor.value_or(""));
}

Task<Gap> find_gap(Flow& flow, const Scope& queue, std::string_view element) {
  std::int64_t first = 0;
  std::int64_t last = INT32_MAX;
  for (;;) {
    const PendingCall reading = CallBuilder(queue, sample).arg(first).arg(last).build();
    const Reply& reply = co_await flow.send(reading);
    const Samples samples{reply};
    if (samples.size() == 0) co_return Gap();

    co_await flow.to_user_thread();
    std::size_t low = 0;
    std::size_t high = samples.size() - 1;
    first = samples.index(low);
    last = samples.index(high);
    // The place lies outside the stretch if other changes have moved the elements meanwhile.
    const std::int64_t stride = 2 * (last - first + 1);
    if (precedes(queue, element, samples.element(low))) {
      if (first == 0) co_return Gap{0, {}, samples.element(low)};
      last = std::exchange(first, first - stride);
    } else if (!precedes(queue, element, samples.element(high))) {
      if (last + 1 == samples.list_length()) co_return Gap{last + 1, samples.element(high), {}};
      first = std::exchange(last, last + stride);
    } else {
      while (high - low > 1) {
        const std::size_t middle = (low + high) / 2;
        (precedes(queue, element, samples.element(middle)) ? high : low) = middle;
      }
      first = samples.index(low);
      last = samples.index(high);
      if (first + 1 == last) co_return Gap{last, samples.element(low), samples.element(high)};
    }
  }
}

Task<> insert_by_comparator(Flow& flow, std::deque<std::string>& elements, Patience patience) {
  Turn turn(flow);
  co_await flow.to_user_thread();
  // A copy is sorted, because a comparator that throws may leave it incomplete.
  std::deque<std::string> sorted = elements;
  std::ranges::stable_sort(sorted, [&flow](const std::string& a, const std::string& b) {
    return precedes(flow.scope(), a, b);
  });
  elements = std::move(sorted);

  co_await turn.come();
  try {
    while (!elements.empty()) co_await insert_run(flow, elements, patience);
  } catch (const Error& error) {
    // An impatient caller's timeout says nothing about the server.
    const bool waited = flow.scope().timeout >= flow.engine().config.timeout.nanoseconds();
    if (waited && (error.errc() == Errc::unreachable || error.errc() == Errc::timeout))
      turn.turn_others_away();
    throw;
  }
}

}  // namespace redgrid::detail::priority
