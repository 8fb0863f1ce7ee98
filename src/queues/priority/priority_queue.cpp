#include <algorithm>
#include <array>
#include <deque>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "core/attachment.hpp"
#include "executor/call_words.hpp"
#include "queues/capacity.hpp"
#include "queues/priority/comparator.hpp"
#include "queues/priority/priority.hpp"
#include "queues/priority/priority_add.lua.hpp"
#include "queues/priority/priority_move.lua.hpp"
#include "queues/priority/priority_pop.lua.hpp"
#include "queues/priority/priority_remove.lua.hpp"

namespace redgrid::detail::priority {
namespace {

std::vector<std::string> side_keys(const Target& target) { return {comparator_key(target)}; }

constexpr Kind kind{"RPriorityQueue", side_keys};

void restore(const Scope& scope, Reply& popped);

constexpr Command change(const Lua& script) {
  return {.script = &script, .effect = Effect::receipted, .own_keys = true};
}

constexpr Command add_each{.script = &lua::priority_add,
                           .effect = Effect::receipted,
                           .merge = Merge::same_keys,
                           .split = Split::element,
                           .own_keys = true};
// Apart from other adds, which an element that cannot be ordered would fail too.
constexpr Command add_whole = change(lua::priority_add);
constexpr Command remove = change(lua::priority_remove);
constexpr Command move = change(lua::priority_move);
constexpr Command pop_many{.script = &lua::priority_pop,
                           .effect = Effect::receipted,
                           .own_keys = true,
                           .restore = restore};
constexpr Command pop_one = queue::one_each(pop_many);

// Smaller elements may have come meanwhile, so the head is only the last resort.
Task<std::monostate> put_back(Flow& flow, std::deque<std::string> elements) {
  const Order& order = order_of(flow.scope());
  try {
    if (order.less) {
      co_await insert_by_comparator(flow, elements, Patience::chore);
    } else {
      CallBuilder call = priority::begin_add(flow.scope(), queue::Adding::all);
      for (const std::string& element : elements) call.arg(element);
      co_await send_unlocked(flow, call.build(), Patience::chore);
    }
  } catch (...) {
    const bool in_doubt = current_error().errc() == Errc::outcome_unknown;
    if (in_doubt && !order.less) throw;
    std::vector<Reply> left;
    left.reserve(elements.size());
    for (std::string& element : elements) left.emplace_back(std::move(element));
    Reply list(std::move(left));
    queue::restore_first(flow.scope(), list);
    if (in_doubt) throw;
  }
  co_return std::monostate();
}

void restore(const Scope& scope, Reply& popped) {
  if (popped.is_nil()) return;
  std::deque<std::string> elements;
  if (popped.is_list()) {
    for (const Reply& element : popped.elements()) elements.push_back(element.text());
  } else {
    elements.push_back(popped.text());
  }
  const auto chore =
      make_flow<std::monostate>(scope, {}, [elements = std::move(elements)](Flow& flow) mutable {
        return put_back(flow, std::move(elements));
      });
  chore.operation().outlast_shutdown();
  chore.start();
}

/// Stands in for a call, and like it puts back a pop that nobody claims.
class Change final : public Flow {
 public:
  explicit Change(PendingCall call)
      : Flow(call.scope(), {}), command_(call.call().command()), call_(std::move(call)) {}

  Reply reply;

 private:
  Task<> body() override {
    if ((&command_ == &add_each || &command_ == &add_whole) && order_of(scope()).less) {
      co_await add_by_comparator();
      reply = Reply(std::int64_t{1});
    } else {
      reply = co_await send_unlocked(*this, std::move(call_), Patience::usual);
    }
  }

  Task<> add_by_comparator() {
    const Words words = words_of(call_.call(), Call::Part::own);
    std::deque<std::string> elements(words.begin(), words.end());
    try {
      co_await insert_by_comparator(*this, elements, Patience::usual);
    } catch (const Error& error) {
      // These codes would invite a repeat, which would add some elements twice.
      const bool repeatable = is_transient(error.errc()) || error.errc() == Errc::cancelled;
      if (!repeatable || elements.size() == words.size()) throw;
      throw Error(Errc::outcome_unknown,
                  std::string(error.what()) + "; some of the elements may have been added");
    }
  }

  void discard() noexcept override {
    if (command_.restore != nullptr) command_.restore(scope(), reply);
  }

  const Command& command_;
  PendingCall call_;
};

}  // namespace

Binding bind(const Client& client, std::string_view name, Sort sort, Codec codec) {
  constexpr std::array sorts{"text", "integer", "real"};
  std::string natural = sorts.at(static_cast<std::size_t>(sort));
  if (codec == Codec::plain || codec == Codec::kryo) {
    natural += codec == Codec::plain ? " plain" : " kryo";
  } else {
    natural += " json";
  }
  Binding binding(client, kind, name);
  binding.scope = attach(binding.scope, Order{std::move(natural), nullptr});
  return binding;
}

Binding bind(const Client& client, std::string_view name, Less less) {
  Binding binding(client, kind, name);
  auto held = hold_user_code(engine_of(binding.scope), std::make_unique<Less>(std::move(less)));
  binding.scope = attach(binding.scope, Order{{}, std::move(held)});
  return binding;
}

bool text_less(std::string_view a, std::string_view b) noexcept {
  // UTF-16 puts U+E000 to U+FFFF, which begin with these bytes, after all other characters.
  const auto rank = [](char unit) {
    const int byte = static_cast<unsigned char>(unit);
    return byte == 0xee || byte == 0xef ? byte + 0x100 : byte;
  };
  return std::ranges::lexicographical_compare(a, b, {}, rank, rank);
}

bool is(const Scope& scope) { return scope.target->kind == &kind; }

const Order& order_of(const Scope& scope) { return attached<Order>(scope); }

Scope ordered_like(const Scope& model, const Scope& other) {
  return attach(other, order_of(model));
}

std::string comparator_key(const Target& target) {
  return target.suffixed("redisson_sortedset_comparator");
}

CallBuilder begin(const Scope& scope, const Command& command) {
  const Target& target = *scope.target;
  CallBuilder call(scope, command);
  call.key(target.key).key(lock_key(scope)).key(comparator_key(target));
  return call;
}

CallBuilder begin_add(const Scope& scope, queue::Adding adding) {
  const bool whole = adding == queue::Adding::all || adding == queue::Adding::all_if_room;
  CallBuilder call = begin(scope, whole ? add_whole : add_each);
  call.shared(order_of(scope).natural).shared(whole ? "whole" : "each");
  return call;
}

CallBuilder begin_remove(const Scope& scope) { return begin(scope, remove); }

PendingCall poll(const Scope& scope) { return begin(scope, pop_one).build(); }

PendingCall poll_many(const Scope& scope, std::int64_t limit) {
  return begin(scope, pop_many).arg(limit).arg("list").build();
}

CallBuilder begin_move(const Scope& scope) { return begin(scope, move); }

Pending<Reply> carry_out(PendingCall change) {
  if (change.done()) return change;
  auto* flow = new Change(std::move(change));
  return {flow, flow->reply};
}

}  // namespace redgrid::detail::priority
