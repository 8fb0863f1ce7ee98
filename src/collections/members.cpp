#include "collections/members.hpp"

#include <redgrid/collections/arguments.hpp>

#include "collections/members_restore.lua.hpp"
#include "executor/call.hpp"
#include "executor/receipt.hpp"

namespace redgrid::detail::members {
namespace {

constexpr Command restore{.script = &lua::members_restore, .effect = Effect::receipted};

}  // namespace

PendingCall pop(const Scope& scope, const Command& command, std::string_view verb,
                std::size_t limit) {
  CallBuilder call(scope, command);
  if (limit > 0) call.arg(verb).arg(capped(limit));
  return call.if_no_args(Reply()).build();
}

void put_back(const Scope& scope, const Reply& popped,
              std::initializer_list<std::string_view> verb) {
  if (popped.is_nil()) return;
  constexpr std::size_t part = 1000;  // even, so that a member stays with its score
  for (std::size_t left = popped.elements().size(); left > 0;) {
    CallBuilder call(scope, restore);
    for (const std::string_view word : verb) call.arg(word);
    for (std::size_t i = 0; i < part && left > 0; ++i) call.arg(popped[--left].text());
    send_chore(call.build(), Receipt::lifetime);
  }
}

}  // namespace redgrid::detail::members
