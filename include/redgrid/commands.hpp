#pragma once

#include <concepts>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <redgrid/detail/handle.hpp>
#include <redgrid/reply.hpp>

namespace redgrid {

class Script;

namespace detail::raw {

struct CompiledScript;

PendingCall command(const Scope& scope, std::span<const std::string> words);
PendingCall eval(const Scope& scope, const Script& script, std::span<const std::string> keys,
                 std::span<const std::string> args);

inline std::string word(std::string_view text) { return std::string(text); }
std::string word(double number);
std::string word(std::integral auto number) { return std::to_string(number); }

}  // namespace detail::raw

/// A Lua script of your own. Cheap to copy. Its body is sent once on each connection.
class Script {
 public:
  /// What a script does, which decides whether it is resent after a lost connection.
  enum class Effect { writes, read_only };

  explicit Script(std::string source, Effect effect = Effect::writes);

 private:
  friend detail::PendingCall detail::raw::eval(const detail::Scope&, const Script&,
                                               std::span<const std::string>,
                                               std::span<const std::string>);
  std::shared_ptr<const detail::raw::CompiledScript> compiled_;
};

/// Raw commands and scripts, for what has no object. Keys are sent as given, without the prefix.
template <class View>
class Commands : public detail::Viewable<Commands<View>, detail::Handle<View>> {
  using Base = detail::Viewable<Commands, detail::Handle<View>>;
  template <class T>
  using Return = typename View::template Return<T>;

 public:
  using Base::Base;

  /// Sends a command made of text and numbers: `command("SET", "k", 1)`. It is never resent.
  /// A blocking command gets a connection of its own, and must end within the call's timeout.
  /// One that would change the shared connection, such as `MULTI` or `SELECT`, is refused.
  template <class... Words>
  Return<Reply> command(std::string_view name, const Words&... words) const {
    return command(std::vector<std::string>{std::string(name), detail::raw::word(words)...});
  }

  /// The same, for a command put together at run time.
  Return<Reply> command(const std::vector<std::string>& words) const {
    return this->deliver(detail::raw::command(this->scope(), words), detail::decode::itself);
  }

  /// Runs a script, which reads `keys` as `KEYS` and `args` as `ARGV`.
  Return<Reply> eval(const Script& script, const std::vector<std::string>& keys = {},
                     const std::vector<std::string>& args = {}) const {
    return this->deliver(detail::raw::eval(this->scope(), script, keys, args),
                         detail::decode::itself);
  }
};

}  // namespace redgrid
