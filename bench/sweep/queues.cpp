// The queues other than the plain one, which typed.cpp has.

#include <chrono>

#include <redgrid/queues/bounded_blocking_queue.hpp>
#include <redgrid/queues/delayed_queue.hpp>
#include <redgrid/queues/deque.hpp>
#include <redgrid/queues/priority_queue.hpp>
#include <redgrid/queues/reliable_queue.hpp>
#include <redgrid/queues/ring_buffer.hpp>

#include "sweep/subject.hpp"

namespace bench::sweep {
namespace {

using enum View;
using std::string;

Subject deque(const Stage& stage) {
  const Objects<redgrid::RDeque<string>> deques(stage);
  const Call add = deques.call(METHOD(add_first(item.value)));
  return {.fill = {.calls = {add}},
          .operations = {{"add_first+poll_last",
                          {add, deques.call(METHOD(poll_last()), alike)},
                          "LPUSH $o $v | RPOP $o"}},
          .intact = deques.full(stage)};
}

Subject bounded(const Stage& stage) {
  const Objects<redgrid::RBoundedBlockingQueue<string>> queues(stage);
  const Call offer = queues.call(METHOD(offer(item.value)), yes);
  return {.prepare = {.calls = {queues.call<async>(METHOD(try_set_capacity(2'000'000)), yes)}},
          .fill = {.calls = {offer}},
          .operations = {{"offer+poll",
                          {offer, queues.call(METHOD(poll()), alike)},
                          "DECR $q ; RPUSH $o $v | LPOP $o ; INCR $q"}},
          .intact = queues.full(stage)};
}

Subject ring(const Stage& stage) {
  const Objects<redgrid::RRingBuffer<string>> rings(stage);
  const auto init = [size = stage.shape.elements](const auto& ring, Item&) {
    return ring.try_set_capacity(size);
  };
  const Call add = rings.call(METHOD(add(item.value)));
  return {.prepare = {.calls = {rings.call<async>(init, yes)}},
          .fill = {.calls = {add}},
          .operations = {{"add", {add}, "RPUSH $o $v ; LTRIM $o 1 -1"}},
          .intact = rings.full(stage)};
}

Subject priority(const Stage& stage) {
  const Objects<redgrid::RPriorityQueue<string>> queues(stage);
  // A queue is a sorted list, so it can be filled in order as a plain one.
  return {
      .fill = {.plain = "RPUSH $o $v ; ZADD $p $i $v"},
      .operations = {{"add+poll",
                      {queues.call(METHOD(add(item.value))), queues.call(METHOD(poll()), alike)},
                      "ZADD $p $i $v | ZPOPMIN $p",
                      Pick::rising}},
      .intact = queues.full(stage)};
}

Subject delayed(const Stage& stage) {
  using Delayed = redgrid::RDelayedQueue<string>;
  const Objects<redgrid::RBlockingQueue<string>> queues(stage);
  const Objects<Delayed> delays(stage.shape.objects, [&](const string& name) {
    return Delayed(redgrid::RQueue<string>(stage.client, name));
  });
  const Call later =
      delays.call<async>(METHOD(offer(item.value, redgrid::Delay{std::chrono::hours(1)})));
  const Call now = delays.call(METHOD(offer(item.value, redgrid::Delay{redgrid::Duration()})));
  return {.fill = {.calls = {later}, .plain = "ZADD $p 1e9 $v"},
          .operations = {{"offer+take",
                          {now, queues.call<async>(METHOD(poll(std::chrono::seconds(5))), alike)},
                          "ZADD $p $i $v | ZREM $p $v ; RPUSH $q $v | LPOP $q",
                          Pick::absent}},
          .intact = delays.full(stage)};
}

Subject reliable(const Stage& stage) {
  using Message = redgrid::Message<string>;
  const Objects<redgrid::RReliableQueue<string>> queues(stage);
  const Call add = queues.call(METHOD(add(item.value)));
  const Call poll = queues.call(METHOD(poll()), [](std::optional<Message>& message, Item& item) {
    if (!message || message->value().size() != item.value.size()) return false;
    item.kept = std::make_shared<Message>(std::move(*message));
    return true;
  });
  const Call acknowledge =
      queues.call(METHOD(acknowledge(*static_cast<Message*>(item.kept.get()))), yes);
  return {.fill = {.calls = {add}, .plain = "RPUSH $p $v"},
          .operations = {{"add+poll+acknowledge",
                          {add, poll, acknowledge},
                          "RPUSH $p $v | LMOVE $p $q LEFT RIGHT | LTRIM $q 1 -1"}},
          .intact = queues.full(stage)};
}

}  // namespace

std::vector<Kind> queue_kinds() {
  return {{"deque", Holds::values, deque},     {"bounded", Holds::values, bounded},
          {"ring", Holds::values, ring},       {"priority", Holds::values, priority},
          {"delayed", Holds::values, delayed}, {"reliable", Holds::values, reliable}};
}

}  // namespace bench::sweep
