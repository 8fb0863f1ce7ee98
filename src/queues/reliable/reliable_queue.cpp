#include <cstdint>
#include <string_view>

#include <redgrid/queues/reliable_queue_core.hpp>

#include "queues/reliable/layout.hpp"
#include "queues/reliable/reliable_add.lua.hpp"
#include "queues/reliable/reliable_counts.lua.hpp"
#include "queues/reliable/reliable_remove.lua.hpp"
#include "queues/reliable/reliable_send.lua.hpp"

namespace redgrid::detail::reliable {
namespace {

void add_keys_and_seen(const Target& queue, CallBuilder& call) {
  add_keys(queue, call);
  call.key(seen_key(queue));
}

constexpr Command add_with_options{.script = &lua::reliable_add,
                                   .effect = Effect::receipted,
                                   .merge = Merge::same_keys,
                                   .split = Split::element,
                                   .takes_publish_verb = true,
                                   .frame = add_keys_and_seen};

}  // namespace

constexpr Kind kind{"RReliableQueue", side_keys};

constexpr Command add_records{.script = &lua::reliable_send,
                              .effect = Effect::receipted,
                              .merge = Merge::same_keys,
                              .takes_publish_verb = true,
                              .frame = add_sending_keys};
constexpr Command remove{
    .script = &lua::reliable_remove, .effect = Effect::receipted, .frame = add_keys};
constexpr Command contains{.name = "HEXISTS", .effect = Effect::read};
constexpr Command find{.name = "HGET", .effect = Effect::read};
constexpr Command size{.name = "HLEN", .effect = Effect::read};
constexpr Command counts{
    .script = &lua::reliable_counts, .effect = Effect::master_read, .frame = add_keys};

PendingCall add(const Scope& queue, std::string_view id, std::string_view payload,
                const MessageOptions& options, std::uint32_t default_limit) {
  if (!options.deduplication_id.empty() && options.deduplication_window.length <= 0ms) {
    throw queue.error(Errc::invalid_argument, "a deduplication window must be positive");
  }
  CallBuilder call(queue, add_with_options);
  call.arg(id).arg(payload).arg(options.delay.length.count()).arg(options.priority);
  call.arg(options.delivery_limit.value_or(default_limit));
  return call.arg(options.deduplication_id)
      .arg(options.deduplication_window.length.count())
      .build();
}

}  // namespace redgrid::detail::reliable
