#include "core/target.hpp"

#include <utility>

#include "core/slot.hpp"
#include "core/text.hpp"

namespace redgrid::detail {
namespace {

// A key with a brace is taken to have a hash tag already.
void append_tagged(std::string& out, std::string_view key) {
  if (!key.contains('{')) {
    out.append(1, '{').append(key).append(1, '}');
  } else {
    out.append(key);
  }
}

}  // namespace

std::string_view Target::side_prefix() const noexcept {
  return engine->config.prefix_side_keys ? engine->config.key_prefix : std::string_view();
}

std::string Target::prefixed(std::string_view prefix) const {
  std::string name;
  name.reserve(side_prefix().size() + prefix.size() + key.size() + 3);
  append_tagged(name.append(side_prefix()).append(prefix).append(1, ':'), key);
  return name;
}

std::string Target::suffixed(std::string_view suffix) const {
  std::string name;
  name.reserve(side_prefix().size() + key.size() + suffix.size() + 3);
  append_tagged(name.append(side_prefix()), key);
  name.append(1, ':').append(suffix);
  return name;
}

std::string Target::describe() const {
  std::string text(kind->label);
  if (!key.empty()) text.append(1, ' ').append(in_quotes(key));
  return text;
}

Scope make_scope(Engine& engine, const Kind& kind, std::string key) {
  const std::uint16_t slot = slot_of(key);
  return {std::make_shared<const Target>(
              Target{engine.shared_from_this(), &kind, std::move(key), slot}),
          engine.config.timeout.nanoseconds()};
}

Scope object_scope(Engine& engine, const Kind& kind, std::string_view name) {
  // Java's PrefixNameMapper leaves alone a name that has the prefix already.
  const Config& config = engine.config;
  Scope scope =
      make_scope(engine, kind,
                 name.starts_with(config.key_prefix) ? std::string(name)
                                                     : config.key_prefix + std::string(name));
  if (name.empty()) throw scope.error(Errc::invalid_argument, "the name cannot be empty");

  const Target& target = *scope.target;
  if (config.mode == Mode::cluster && kind.stored &&
      target.key.find_first_of("{}") != std::string::npos &&
      slot_of(target.prefixed("")) != target.slot) {
    throw scope.error(Errc::invalid_argument,
                      "on a cluster this name would scatter the object's keys over several slots; "
                      "use braces only as a whole {hash tag}");
  }
  return scope;
}

std::string_view Scope::name() const noexcept {
  const std::string_view key = target->key;
  const std::string& prefix = target->engine->config.key_prefix;
  return key.starts_with(prefix) ? key.substr(prefix.size()) : key;
}

Scope Scope::sibling(std::string_view name) const {
  return {object_scope(*target->engine, *target->kind, name).target, timeout};
}

Error Scope::error(Errc code, std::string_view cause) const {
  std::string subject = target->describe().append(": ");
  // An error that passes through several steps names its object once.
  return {code, cause.starts_with(subject) ? std::string(cause) : subject.append(cause)};
}

std::shared_ptr<Session> Scope::session() const { return target->engine->session.lock(); }

}  // namespace redgrid::detail
