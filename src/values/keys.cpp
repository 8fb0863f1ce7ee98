#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>

#include <redgrid/values/keys.hpp>

#include "coordination/flow.hpp"
#include "core/glob.hpp"
#include "core/slot.hpp"
#include "core/target.hpp"
#include "executor/executor.hpp"

namespace redgrid::detail::keys {
namespace {

// Not `stored`, because any key may be named here, however its braces lie.
constexpr Kind kind{.label = "RKeys", .stored = false};

constexpr Command scan_server{.name = "SCAN", .effect = Effect::master_read, .own_keys = true};
constexpr Command count_server{.name = "DBSIZE", .effect = Effect::master_read, .own_keys = true};
constexpr Command count_keys{.name = "EXISTS", .effect = Effect::master_read, .own_keys = true};
constexpr Command unlink_keys{.name = "UNLINK", .own_keys = true};
constexpr Command key_type{.name = "TYPE", .effect = Effect::read};

bool clustered(const Scope& scope) { return engine_of(scope).config.mode == Mode::cluster; }
const std::string& prefix_of(const Scope& scope) { return engine_of(scope).config.key_prefix; }

// A call to the master of a slot.
CallBuilder call_at(const Scope& scope, std::uint16_t slot, const Command& command) {
  const auto target = std::make_shared<const Target>(Target{scope.target->engine, &kind, {}, slot});
  return {Scope{target, scope.timeout}, command};
}

// Masters go by their lowest slot. Zero after the last.
std::uint16_t master_after(const Scope& scope, std::uint16_t slot) {
  if (!clustered(scope)) return 0;
  const Executor& executor = engine_of(scope).service<Executor>();
  std::set<const Node*> seen;
  for (std::uint16_t next = 0; next < slot_count; ++next) {
    if (seen.insert(&executor.master_of(next)).second && next > slot) return next;
  }
  return 0;
}

// On a cluster, a cursor holds the master's lowest slot above the master's own cursor.
constexpr unsigned slot_shift = 50;

std::uint16_t slot_in(const Scope& scope, Cursor cursor) {
  return clustered(scope) ? static_cast<std::uint16_t>(cursor.position >> slot_shift) : 0;
}

std::uint64_t start_of(std::uint16_t slot) { return std::uint64_t{slot} << slot_shift; }

Cursor cursor_after(const Scope& scope, Cursor cursor, const Reply& answer) {
  const std::uint16_t slot = slot_in(scope, cursor);
  const Cursor own = cursor_of(answer);
  if (slot_in(scope, own) != 0) {
    throw scope.error(Errc::protocol_error, "the scan's cursor is too large");
  }
  return {own.position == 0 ? start_of(master_after(scope, slot)) : start_of(slot) + own.position};
}

// Runs a command on a page of keys, one call a slot and all at once, and sums the answers.
Task<std::size_t> sum_over_page(Flow& flow, const Command& command,
                                std::span<const std::string> keys) {
  flow.throw_if_interrupted();
  const Scope& scope = flow.scope();
  std::map<std::uint16_t, std::vector<std::string_view>> by_slot;
  for (const std::string& key : keys) by_slot[clustered(scope) ? slot_of(key) : 0].push_back(key);

  std::vector<PendingCall> calls;
  for (const auto& [slot, own_keys] : by_slot) {
    CallBuilder call = call_at(scope, slot, command);
    for (const std::string_view key : own_keys) call.key(key);
    calls.emplace_back(call.build()).start();
  }
  std::size_t sum = 0;
  for (const PendingCall& call : calls) {
    when_done(call.operation(), [waiter = Ref<Flow>(&flow)] { waiter->wake(); });
    co_await flow.outwait(call.call(), never);
    call.throw_if_failed();
    sum += decode::count(call.value());
  }
  co_return sum;
}

Task<std::size_t> sum_over(Flow& flow, const Command& command, std::span<const std::string> keys) {
  std::size_t sum = 0;
  for (std::size_t done = 0; done < keys.size(); done += default_page_size) {
    const auto page = keys.subspan(done, std::min(default_page_size, keys.size() - done));
    const std::size_t part = co_await sum_over_page(flow, command, page);
    sum += part;
  }
  co_return sum;
}

// Counts the keys that match, or sums a command's answers for them.
Task<std::size_t> sum_over_matches(Flow& flow, const Command* command, std::string pattern) {
  std::size_t sum = 0;
  Cursor cursor;
  do {
    const PendingCall call = scan(flow.scope(), pattern, cursor, default_page_size);
    Reply& answer = co_await flow.send(call);
    const std::vector<std::string> keys = decode::Vector<std::string>{Codec::plain}(answer[1]);
    std::size_t part = keys.size();
    if (command != nullptr) part = co_await sum_over(flow, *command, keys);
    sum += part;
    cursor = cursor_after(flow.scope(), cursor, answer);
  } while (cursor.position != 0);
  co_return sum;
}

Task<std::size_t> count_everything(Flow& flow) {
  std::size_t sum = 0;
  std::uint16_t slot = 0;
  do {
    const PendingCall call = call_at(flow.scope(), slot, count_server).build();
    const Reply& answer = co_await flow.send(call);
    sum += decode::count(answer);
    slot = master_after(flow.scope(), slot);
  } while (slot != 0);
  co_return sum;
}

Pending<std::size_t> over_matches(const Scope& scope, const Command* command,
                                  std::string_view pattern) {
  return make_flow<std::size_t>(scope, {}, [command, glob = std::string(pattern)](Flow& flow) {
    return sum_over_matches(flow, command, glob);
  });
}

Pending<std::size_t> over_keys(const Scope& scope, const Command& command,
                               std::vector<std::string> keys) {
  return make_flow<std::size_t>(scope, {}, [&command, keys = std::move(keys)](Flow& flow) {
    return sum_over(flow, command, keys);
  });
}

}  // namespace

Binding bind(const Client& client) {
  Binding binding(client);
  binding.scope = make_scope(engine_of(binding.scope), kind, {});
  return binding;
}

PendingCall scan(const Scope& scope, std::string_view pattern, Cursor cursor, std::size_t size) {
  const std::uint16_t slot = slot_in(scope, cursor);
  return call_at(scope, slot, scan_server)
      .arg(std::to_string(cursor.position - start_of(slot)))
      .arg("MATCH")
      .arg(glob_escaped(prefix_of(scope)).append(pattern))
      .arg("COUNT")
      .arg(std::to_string(page_size(size)))
      .build();
}

Page<std::string> scanned(const Scope& scope, Cursor cursor, Reply& answer) {
  Page<std::string> page{decode::Vector<std::string>{Codec::plain}(answer[1]),
                         cursor_after(scope, cursor, answer)};
  const std::string& prefix = prefix_of(scope);
  for (std::string& key : page.items) {
    // A name that begins with the prefix does not get it again, so these keys are their own names.
    const std::string_view rest = std::string_view(key).substr(prefix.size());
    if (!rest.empty() && !rest.starts_with(prefix)) key.erase(0, prefix.size());
  }
  return page;
}

PendingCall type(const Scope& scope, std::string_view name) {
  return CallBuilder(scope.sibling(name), key_type).build();
}

Pending<std::size_t> count(const Scope& scope, std::string_view pattern) {
  if (pattern == "*" && prefix_of(scope).empty()) {
    return make_flow<std::size_t>(scope, {}, &count_everything);
  }
  return over_matches(scope, nullptr, pattern);
}

Pending<std::size_t> delete_by_pattern(const Scope& scope, std::string_view pattern) {
  return over_matches(scope, &unlink_keys, pattern);
}

Pending<std::size_t> count_exists(const Scope& scope, std::vector<std::string> keys) {
  return over_keys(scope, count_keys, std::move(keys));
}

Pending<std::size_t> del(const Scope& scope, std::vector<std::string> keys) {
  return over_keys(scope, unlink_keys, std::move(keys));
}

}  // namespace redgrid::detail::keys
