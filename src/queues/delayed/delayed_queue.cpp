#include <array>
#include <atomic>
#include <cstdint>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <boost/endian/conversion.hpp>

#include <redgrid/queues/delayed_core.hpp>

#include "core/attachment.hpp"
#include "executor/receipt.hpp"
#include "queues/delayed/delayed_find.lua.hpp"
#include "queues/delayed/delayed_offer.lua.hpp"
#include "queues/delayed/delayed_poll.lua.hpp"
#include "queues/delayed/delayed_restore.lua.hpp"
#include "queues/delayed/transfers.hpp"

namespace redgrid::detail::delayed {
namespace {

constexpr std::string_view offers_prefix = "redisson_delay_queue";
constexpr std::size_t id_size = 8;
constexpr std::size_t length_size = 8;

/// What a delayed queue's scope knows.
struct Opening {
  Scope destination;
  std::string schedule;
  std::string channel;
  Transfers::Opened opened;
};

/// Counts up from a random number. Members with one due time then keep the order of their offers.
class Ids final : public Service {
 public:
  explicit Ids(Engine& /*engine*/) {
    std::random_device random;
    last_ = std::uniform_int_distribution<std::uint64_t>(0, INT64_MAX)(random);
  }
  std::uint64_t next() noexcept { return ++last_; }

 private:
  std::atomic<std::uint64_t> last_;
};

std::vector<std::string> side_keys(const Target& offers) {
  std::string key = offers.key;
  return {key.insert(offers.side_prefix().size() + offers_prefix.size(), "_timeout")};
}

constexpr Kind kind{"RDelayedQueue", side_keys};

CallBuilder begin(const Scope& scope, const Command& command) {
  CallBuilder call(scope, command);
  call.key(attached<Opening>(scope).schedule);
  return call;
}

constexpr Command put_back{.script = &lua::delayed_restore, .effect = Effect::receipted};

void restore(const Scope& scope, Reply& polled) {
  if (polled.is_nil()) return;
  CallBuilder call = begin(scope, put_back);
  call.arg(attached<Opening>(scope).channel).arg(polled[0].text()).arg(polled[1].text());
  send_chore(call.build(), Receipt::lifetime);
}

constexpr Command schedule{.script = &lua::delayed_offer, .merge = Merge::same_keys};
constexpr Command take_oldest{
    .script = &lua::delayed_poll, .effect = Effect::receipted, .restore = restore};
constexpr Command look_for{.script = &lua::delayed_find, .effect = Effect::read};
constexpr Command take_out{.script = &lua::delayed_find};

}  // namespace

Binding open(const Binding& destination) {
  const Target& target = *destination.scope.target;
  Engine& engine = *target.engine;
  Scope offers = make_scope(engine, kind, target.prefixed(offers_prefix));
  offers.timeout = destination.scope.timeout;
  Opening opening{destination.scope, schedule_key(target), channel_of(target).name, nullptr};
  if (!engine.refusal()) {
    opening.opened = engine.service<Transfers>().open(offers, destination.scope);
  }
  return {destination.session, attach(offers, std::move(opening))};
}

void destroy(const Scope& scope) {
  Engine& engine = engine_of(scope);
  if (!engine.refusal()) engine.service<Transfers>().destroy(scope.target->key);
}

std::string_view name(const Scope& scope) noexcept {
  return attached<Opening>(scope).destination.name();
}

std::string_view element_of(std::string_view member) {
  const std::size_t header =
      1 + (member.empty() ? 0U : static_cast<unsigned char>(member.front())) + length_size;
  if (member.size() < header) throw Error(Errc::decode_failed, "this is no delayed element");
  return member.substr(header);
}

PendingCall offer(const Scope& scope, std::string_view element, Delay delay) {
  Engine& engine = engine_of(scope);
  // A forked child must not make a service, and its call will be refused.
  const std::uint64_t id = engine.forked() ? 0 : engine.service<Ids>().next();
  std::array<unsigned char, 1 + id_size + length_size> header{id_size};
  boost::endian::store_big_u64(&header[1], id);
  boost::endian::store_little_u64(&header[1 + id_size], element.size());
  std::string member;
  member.reserve(header.size() + element.size());
  member.append(reinterpret_cast<const char*>(header.data()), header.size()).append(element);

  CallBuilder call = begin(scope, schedule);
  call.shared(attached<Opening>(scope).channel);
  return call.arg(delay.length.count()).arg(member).build();
}

PendingCall poll(const Scope& scope) { return begin(scope, take_oldest).build(); }

CallBuilder find(const Scope& scope, std::string_view action) {
  CallBuilder call = begin(scope, action == "contains" ? look_for : take_out);
  call.shared(action);
  return call;
}

}  // namespace redgrid::detail::delayed
