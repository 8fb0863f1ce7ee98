#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <redgrid/commands.hpp>

#include "core/slot.hpp"
#include "core/target.hpp"
#include "core/text.hpp"
#include "executor/command.hpp"

namespace redgrid {
namespace detail::raw {

struct CompiledScript {
  CompiledScript(std::string text, Effect effect)
      : source(std::move(text)), command{.script = &lua, .effect = effect, .own_keys = true} {
    std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
    SHA1(reinterpret_cast<const unsigned char*>(source.data()), source.size(), digest.data());
    sha = fmt::format("{:02x}", fmt::join(digest, ""));
    lua = {source, sha};
  }

  std::string source;
  std::string sha;
  Lua lua;
  Command command;
};

namespace {

constexpr Command ordinary{.own_keys = true};
constexpr Command blocking{.route = Route::blocking, .own_keys = true};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, word);
}

bool changes_connection(std::string_view name, std::span<const std::string> words) {
  const std::string second = words.size() > 1 ? upper_case(words[1].substr(0, 16)) : "";
  if (name == "CLIENT") return is_one_of(second, {"REPLY", "TRACKING", "CACHING"});
  if (name == "SCRIPT") return second == "DEBUG";
  return is_one_of(name, {"AUTH",         "HELLO",      "SELECT",     "RESET",       "QUIT",
                          "MULTI",        "EXEC",       "DISCARD",    "WATCH",       "UNWATCH",
                          "SUBSCRIBE",    "PSUBSCRIBE", "SSUBSCRIBE", "UNSUBSCRIBE", "PUNSUBSCRIBE",
                          "SUNSUBSCRIBE", "MONITOR",    "SYNC",       "PSYNC",       "REPLCONF",
                          "READONLY",     "READWRITE",  "ASKING",     "WAIT",        "WAITAOF"});
}

bool blocks(std::string_view name, std::span<const std::string> words) {
  if (name == "XREAD" || name == "XREADGROUP") {
    return std::ranges::any_of(
        words, [](const auto& word) { return word.size() == 5 && upper_case(word) == "BLOCK"; });
  }
  return is_one_of(
      name, {"BLPOP", "BRPOP", "BRPOPLPUSH", "BLMOVE", "BLMPOP", "BZPOPMIN", "BZPOPMAX", "BZMPOP"});
}

// Routed by its likely key. If that is a wrong guess, the server redirects it.
Scope routed_by(const Scope& scope, std::string_view key) {
  return {std::make_shared<const Target>(
              Target{scope.target->engine, &plain_command, {}, slot_of(key)}),
          scope.timeout};
}

}  // namespace

std::string word(double number) { return fmt::to_string(number); }

PendingCall command(const Scope& scope, std::span<const std::string> words) {
  if (words.empty()) throw scope.error(Errc::invalid_argument, "the command is empty");
  const std::string name = upper_case(words[0]);
  if (changes_connection(name, words)) {
    throw scope.error(Errc::invalid_argument,
                      in_quotes(name) +
                          " acts on a connection, which all callers share; use Config, "
                          "an atomic Batch or a topic instead");
  }
  CallBuilder call(routed_by(scope, words.size() > 1 ? words[1] : std::string_view()),
                   blocks(name, words) ? blocking : ordinary);
  for (const std::string& word : words) call.arg(word);
  return call.build();
}

PendingCall eval(const Scope& scope, const Script& script, std::span<const std::string> keys,
                 std::span<const std::string> args) {
  // The call points at the script's command, so its target keeps the script alive.
  Scope routed = routed_by(scope, keys.empty() ? std::string_view() : keys[0]);
  const auto both = std::make_shared<std::pair<Scope, Script>>(routed, script);
  routed.target = {both, routed.target.get()};

  CallBuilder call(routed, script.compiled_->command);
  for (const std::string& key : keys) call.key(key);
  for (const std::string& arg : args) call.arg(arg);
  return call.build();
}

}  // namespace detail::raw

Script::Script(std::string source, Effect effect)
    : compiled_(std::make_shared<const detail::raw::CompiledScript>(
          std::move(source),
          effect == Effect::read_only ? detail::Effect::master_read : detail::Effect::write)) {}

}  // namespace redgrid
