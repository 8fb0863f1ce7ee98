#include <algorithm>
#include <deque>

#include <redgrid/queues/queue.hpp>

#include "objects/trial.hpp"

namespace redgrid::test {
namespace {

using Elements = std::vector<int>;
using Element = std::optional<int>;

class QueueModel : public KeyModel<std::deque<int>> {
 public:
  void add(int element) { items().push_back(element); }
  bool offer(int element) {
    add(element);
    return true;
  }
  void add_all(const Elements& elements) {
    for (const int element : elements) add(element);
  }

  Element peek() { return empty() ? Element() : items().front(); }
  Element poll() {
    const Element head = peek();
    if (head) items().pop_front();
    return head;
  }
  Elements poll_many(std::size_t limit) {
    Elements taken;
    while (taken.size() < limit && !empty()) taken.push_back(*poll());
    return taken;
  }
  Elements drain() { return poll_many(SIZE_MAX); }
  /// Only to the same queue, which rotates it.
  Element poll_last_and_offer_first_to(std::string_view /*itself*/) {
    if (!empty()) std::ranges::rotate(items(), items().end() - 1);
    return peek();
  }

  Elements read_all() { return {items().begin(), items().end()}; }
  bool contains(int element) { return std::ranges::count(items(), element) > 0; }
  bool remove(int element) {
    if (!contains(element)) return false;
    items().erase(std::ranges::find(items(), element));
    return true;
  }
};

struct QueueTrial : Trial {
  void add() {
    const int element = below(30);
    STEP(queue, add(element));
  }
  void poll() { STEP(queue, poll()); }

  RQueue<int> queue{client, "queue"};
  QueueModel model;
};

TEST_P(QueueTrial, MatchesAStandardDeque) {
  int n = 0;
  const auto rarely = [&] { return below(10) == 0; };
  play({
      [&] { add(); },
      [&] { poll(); },
      [&] { below(2) == 0 ? add() : poll(); },
      [&] { n = below(30), STEP(queue, offer(n)); },
      [&] {
        Elements elements(static_cast<std::size_t>(below(4)));
        std::ranges::generate(elements, [&] { return below(30); });
        STEP(queue, add_all(elements));
      },
      [&] { n = below(3), STEP(queue, poll_many(static_cast<std::size_t>(n))); },
      [&] { STEP(queue, poll_last_and_offer_first_to("queue")); },
      [&] { STEP(queue, peek()), STEP(queue, read_all()); },
      [&] { STEP(queue, size()), STEP(queue, empty()), STEP(queue, exists()); },
      [&] { n = below(30), STEP(queue, contains(n)), STEP(queue, remove(n)); },
      [&] { rarely() ? STEP(queue, drain()) : poll(); },
      [&] { rarely() ? STEP(client, command("SET", key("queue"), "text")) : add(); },
      [&] { model.foreign() ? STEP(queue, del()) : add(); },
      [&] { model.foreign() || rarely() ? STEP(queue, clear()) : poll(); },
  });
}

INSTANTIATE_TEST_SUITE_P(Seed, QueueTrial, ::testing::Values(1, 2, 3));

struct QueueFlood : QueueTrial {};

TEST_P(QueueFlood, MatchesAStandardDeque) {
  flood([&] { add(); });
  queue.add(0);
  model.add(0);
  flood([&] { poll(); });
  flood([&] { poll(); });
}

INSTANTIATE_TEST_SUITE_P(Seed, QueueFlood, ::testing::Values(1));

}  // namespace
}  // namespace redgrid::test
