#include "queues/priority/java_lock.hpp"

#include <optional>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include <redgrid/locks/lock.hpp>

#include "core/slot.hpp"
#include "executor/call_words.hpp"
#include "executor/receipt.hpp"
#include "locks/lock_names.hpp"

namespace redgrid::detail::priority {
namespace {

PendingCall copy_of(const Call& call) {
  CallBuilder copy(call.scope(), call.command());
  for (const std::string_view key : words_of(call, Call::Part::keys)) copy.key(key);
  for (const std::string_view word : words_of(call, Call::Part::shared)) copy.shared(word);
  for (const std::string_view word : words_of(call, Call::Part::own)) copy.arg(word);
  return copy.build();
}

}  // namespace

std::string lock_key(const Scope& queue) {
  constexpr std::string_view label = "redisson_sortedset_lock";
  const Target& target = *queue.target;
  const Config& config = target.engine->config;
  // Unlike with other side keys, Java begins with the bare name and adds the key prefix last.
  const std::string_view name = queue.name();
  const bool tagged = name.contains('{');
  std::string key = fmt::format("{}:{}{}{}", label, tagged ? "" : "{", name, tagged ? "" : "}");
  if (!key.starts_with(config.key_prefix)) key.insert(0, config.key_prefix);
  // No script could see that key then, so such a queue cannot be shared with Java.
  if (config.mode == Mode::cluster && slot_of(key) != target.slot) return target.prefixed(label);
  return key;
}

Attempt await_unlock(WaitLoop& loop, const Scope& queue) {
  const Scope java_lock = make_scope(engine_of(queue), lock::kind, lock_key(queue));
  loop.listen_on(lock::channel_of(*java_lock.target));
  // A lock that expires is not announced.
  return Attempt::refused(250ms);
}

Task<Reply> send_unlocked(Flow& flow, PendingCall change, Patience patience) {
  WaitLoop loop(flow, never);
  std::optional<Error> doubt;
  const auto attempt = [&]() -> Task<Attempt> {
    if (change.done()) change = copy_of(change.call());
    if (patience == Patience::chore) {
      change.call().chore = true;
      change.call().allowance = Receipt::lifetime;
    }
    try {
      co_await flow.send(change);
    } catch (const Error& error) {
      if (error.errc() == Errc::conflict) co_return await_unlock(loop, flow.scope());
      if (error.errc() != Errc::outcome_unknown) throw;
      doubt = error;  // ends the wait, because another attempt might make the change twice
    }
    co_return Attempt::done();
  };
  co_await loop.run(attempt);
  if (doubt) throw Error(*doubt);
  co_return std::move(change).take(decode::itself);
}

}  // namespace redgrid::detail::priority
