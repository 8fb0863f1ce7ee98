#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <redgrid/collections/local_cache_core.hpp>
#include <redgrid/collections/map_core.hpp>

#include "collections/local_cache/cache.hpp"
#include "collections/local_cache/local_fetch.lua.hpp"
#include "coordination/flow.hpp"
#include "coordination/object_meters.hpp"
#include "executor/call_words.hpp"

namespace redgrid::detail::local_cache {
namespace {

// A replica may lag behind an invalidation that has already been heard.
constexpr Command fetch_values{.script = &lua::local_fetch, .effect = Effect::master_read};

// Stands in for `map::get`, `get_all` or `contains`, and gives the reply that it would have got.
class Lookup final : public Operation {
 public:
  Lookup(Cache& cache, PendingCall read)
      : Operation(read.scope()), cache_(cache.shared_from_this()), read_(std::move(read)) {}

  void start() override { begin(&Call::start); }
  void run() override { begin(&Call::run); }
  // The fetch goes on, for the others who wait for it.
  void cancel() override { fail(Errc::cancelled, "cancelled"); }

  Reply reply;

 private:
  void begin(void (Call::*send)()) {
    const Words keys = words_of(read_.call(), Call::Part::own);
    values_.resize(keys.size());
    std::unique_ptr<Fetch> fetch;
    std::uint64_t misses = 0;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (Hit hit; cache_->find(keys[i], typeid(void), hit)) {
        values_[i] = Reply(std::move(hit.bytes));
        continue;
      }
      if (!fetch) {
        cache_->listen();
        fetch = std::make_unique<Fetch>(Fetch{scope().timeout, Clock::now()});
      }
      ++awaited_;
      ++misses;
      cache_->want(keys[i], *fetch,
                   [self = Ref<Lookup>(this), i](const Call& call, std::size_t at) {
                     self->receive(i, call, at);
                   });
    }
    if (misses > 0) engine().service<ObjectMeters>().cache_misses.add(misses);
    if (fetch && !fetch->keys.empty()) carry_out(std::move(fetch), send);
    count_down();
  }

  void carry_out(std::unique_ptr<Fetch> fetch, void (Call::*send)()) {
    CallBuilder builder(scope(), fetch_values);
    for (const auto& [hash, key] : fetch->keys) builder.arg(key);
    PendingCall pending = builder.build();
    const Ref<Call> call(&pending.call());
    call->hush();
    when_done(*call, [cache = cache_, fetch = std::move(fetch), pending = std::move(pending)] {
      cache->land(*fetch, pending.call().error() ? nullptr : &pending.value());
      for (auto& [index, tell] : fetch->waiters) tell(pending.call(), index);
    });
    ((*call).*send)();
  }

  void receive(std::size_t index, const Call& call, std::size_t fetched_at) {
    if (call.error()) {
      const Error error = as_error(call.error());
      fail(error.errc(), error.what());
    } else {
      values_[index] = call.reply[fetched_at];
      count_down();
    }
  }

  void count_down() {
    if (--awaited_ > 0 || !settle()) return;
    const Command* command = &read_.call().command();
    if (command == &map::contains) {
      reply = Reply(std::int64_t{values_[0].is_nil() ? 0 : 1});
    } else if (command == &map::get) {
      reply = std::move(values_[0]);
    } else {
      reply = Reply(std::move(values_));
    }
    finish();
  }

  std::shared_ptr<Cache> cache_;
  PendingCall read_;
  std::vector<Reply> values_;
  std::atomic<std::size_t> awaited_{1};  // the one is `begin` itself
};

Pending<Reply> look_up(Cache& cache, PendingCall read) {
  auto* lookup = new Lookup(cache, std::move(read));
  return {lookup, lookup->reply};
}

Task<Reply> run_preload(Flow& flow, std::shared_ptr<Cache> cache) {
  const Scope& scope = flow.scope();
  cache->listen();
  for (const Instant deadline = Clock::now() + scope.timeout; !cache->live();) {
    flow.throw_if_interrupted();
    if (Clock::now() >= deadline) {
      throw scope.error(Errc::timeout, "the cache could not subscribe within the timeout");
    }
    co_await flow.sleep_until(Clock::now() + 1ms);
  }

  // A scan's values may be overtaken by their invalidations, so it supplies only the keys.
  std::string cursor = "0";
  do {
    const PendingCall scanning =
        CallBuilder(scope, map::scan).arg(cursor).arg("COUNT").arg("1000").build();
    const Reply& page = co_await flow.send(scanning);
    cursor = page[0].text();
    CallBuilder read(scope, map::get_all);
    for (std::size_t i = 0; i < page[1].elements().size(); i += 2) read.arg(page[1][i].text());
    const Pending<Reply> reading = look_up(*cache, read.build());
    co_await flow.run_step(reading);
  } while (cursor != "0");
  co_return Reply();
}

}  // namespace

bool find(Cache& cache, std::string_view key, const std::type_info& type, Hit& hit) {
  return cache.find(key, type, hit);
}

void keep_decoded(Cache& cache, std::string_view key, const std::type_info& type, const Hit& hit) {
  cache.keep_decoded(key, type, hit);
}

std::vector<std::string> cached_keys(Cache& cache) { return cache.keys(); }

Pending<Reply> routed(Cache& cache, PendingCall& call) {
  const Command* command = &call.call().command();
  if (command == &map::get || command == &map::get_all || command == &map::contains) {
    return look_up(cache, std::move(call));
  }
  return announced(cache, call);
}

PendingCall answered(const Scope& scope) {
  return CallBuilder(scope, map::get_all).if_no_args(Reply()).build();
}

Pending<Reply> preload(Cache& cache, const Scope& scope) {
  return make_flow<Reply>(scope, {}, [cache = cache.shared_from_this()](Flow& flow) {
    return run_preload(flow, cache);
  });
}

}  // namespace redgrid::detail::local_cache
