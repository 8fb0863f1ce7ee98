// The objects that are also timed with structs. Every object encodes them in the same way.

#include <atomic>
#include <chrono>

#include <redgrid/collections/map.hpp>
#include <redgrid/json.hpp>
#include <redgrid/queues/blocking_queue.hpp>
#include <redgrid/topics/topic.hpp>
#include <redgrid/values/bucket.hpp>

#include "sweep/subject.hpp"

namespace bench::sweep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, id, name, visits, active, tags)

std::string json_of(const Record& record) { return nlohmann::json(record).dump(); }

namespace {

using enum View;

template <class V>
Subject map(const Stage& stage) {
  const Objects<redgrid::RMap<std::string, V>> maps(stage);
  const Call fast_put = maps.call(METHOD(fast_put(item.key, item.as<V>())));
  return {.fill = {.calls = {fast_put}},
          .operations = {{"get", {maps.call(METHOD(get(item.key)), same<V>)}, "HGET $o $k ="},
                         {"fast_put", {fast_put}, "HSET $o $k $v"},
                         {"put",
                          {maps.call(METHOD(put(item.key, item.as<V>())), same<V>)},
                          "EVALSHA $put 1 $o $k $v ="},
                         {"fast_put+remove",
                          {fast_put, maps.call(METHOD(remove(item.key)), same<V>)},
                          "HSET $o $k $v | HGET $o $k = ; HDEL $o $k",
                          Pick::absent},
                         {"scan",
                          {maps.template call<blocking>(METHOD(scan()), some_page)},
                          "HSCAN $o 0 COUNT 1000"}},
          .intact = maps.full(stage)};
}

template <class V>
Subject bucket(const Stage& stage) {
  const Objects<redgrid::RBucket<V>> buckets(stage);
  const Call set = buckets.call(METHOD(set(item.as<V>())));
  return {.prepare = {.calls = {set}},
          .operations = {{"get", {buckets.call(METHOD(get()), alike)}, "GET $o"},
                         {"set", {set}, "SET $o $v"}}};
}

template <class V>
Subject queue(const Stage& stage) {
  const Objects<redgrid::RBlockingQueue<V>> queues(stage);
  const Call add = queues.call(METHOD(add(item.as<V>())));
  const Call wait = queues.template call<async>(METHOD(poll(std::chrono::seconds(5))), alike);
  return {.fill = {.calls = {add}},
          .operations = {{"add+poll",
                          {add, queues.call(METHOD(poll()), alike)},
                          "RPUSH $o $v | LPOP $o"},
                         {"add+wait", {add, wait}, "RPUSH $o $v | BLPOP $o 5"}},
          .intact = queues.full(stage)};
}

template <class V>
Subject topic(const Stage& stage) {
  const Objects<redgrid::RTopic<V>> topics(stage);
  // Wakes the caller once a round: a wake for each message would cost more than the message.
  const auto unheard = std::make_shared<std::atomic<std::ptrdiff_t>>();
  const auto subscription = std::make_shared<redgrid::Subscription>(
      redgrid::RTopic<V>(stage.client, object_name(0)).subscribe([unheard](const V&) {
        if (--*unheard == 0) unheard->notify_one();
      }));
  const Call hear{.make = [unheard, subscription](const auto&, View, std::span<Item> items) {
    for (auto left = *unheard += std::ssize(items); left > 0; left = *unheard) unheard->wait(left);
    require(*unheard == 0);
  }};
  return {.operations = {{"publish+hear",
                          {topics.call(METHOD(publish(item.as<V>())), yes), hear},
                          "PUBLISH $p $v | $hear ="}}};
}

}  // namespace

std::vector<Kind> typed_kinds() {
  return {{"map", Holds::values, map<std::string>, map<Record>},
          {"bucket", Holds::value, bucket<std::string>, bucket<Record>},
          {"queue", Holds::values, queue<std::string>, queue<Record>},
          {"topic", Holds::messages, topic<std::string>, topic<Record>}};
}

}  // namespace bench::sweep
