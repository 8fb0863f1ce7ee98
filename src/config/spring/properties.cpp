#include "config/spring/properties.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "config/file.hpp"
#include "config/syntax/words.hpp"
#include "config/syntax/yaml.hpp"

namespace redgrid::detail {
namespace {

constexpr auto none = std::string_view::npos;
constexpr int max_placeholder_depth = 32;
constexpr int max_placeholders = 10'000;

class Flattener {
 public:
  void add(const Setting& map, const std::string& prefix) {
    for (const Setting& entry : map.entries()) {
      const std::string key = prefix + relaxed(entry.name);
      if (entry.shape == Setting::Shape::map && !entry.empty()) {
        add(entry, key + '.');
      } else if (const auto index = index_in(key)) {
        lists_[key.substr(0, key.rfind('['))].insert_or_assign(*index, entry);
      } else {
        flat_.insert_or_assign(key, entry);
      }
    }
  }

  FlatSettings finish() && {
    for (auto& [key, items] : lists_) {
      const Setting& first = items.begin()->second;
      Setting list{first.origin, first.line, first.key, first.name, Setting::Shape::list};
      for (auto& [index, item] : items) list.children.push_back(std::move(item));
      flat_.insert_or_assign(key, std::move(list));
    }
    return std::move(flat_);
  }

 private:
  static std::optional<unsigned> index_in(std::string_view key) {
    const auto open = key.rfind('[');
    if (open == none || !key.ends_with(']')) return std::nullopt;
    return parse_number<unsigned>(key.substr(open + 1, key.size() - open - 2));
  }

  FlatSettings flat_;
  std::map<std::string, std::map<unsigned, Setting>> lists_;
};

// `A_B_0` and `A_B_0_` give `A.B[0]`.
std::string key_of_variable(std::string_view name) {
  std::string key;
  for (const std::string_view part : split(name, '_')) {
    if (parse_number<unsigned>(part)) {
      key.append("[").append(part).append("]");
    } else if (!part.empty()) {
      key.append(key.empty() ? "" : ".").append(part);
    }
  }
  return key;
}

// Where the first `wanted` stands that is outside all braces.
std::size_t find_unnested(std::string_view text, char wanted) {
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == wanted && depth == 0) return i;
    if (text[i] == '{') ++depth;
    if (text[i] == '}') --depth;
  }
  return none;
}

const Setting* find_in(const FlatSettings& settings, std::string_view key) {
  const auto found = settings.find(relaxed(key));
  return found == settings.end() ? nullptr : &found->second;
}

}  // namespace

FlatSettings flatten(const Setting& document) {
  Flattener flattener;
  flattener.add(document, {});
  return std::move(flattener).finish();
}

/// Replaces the `${name}` and `${name:default}` of one setting.
class Properties::Resolver {
 public:
  Resolver(const Properties& properties, bool keep_unset)
      : properties_(properties), keep_unset_(keep_unset) {}

  void resolve(Setting& setting) {
    subject_ = &setting;
    setting.value = value_of(setting, 0);
    for (Setting& item : setting.children) resolve(item);
  }

 private:
  // A value from the environment is taken as it is, since it may be any password.
  std::string value_of(const Setting& setting, int depth) {
    return setting.line == 0 ? setting.value : expand(setting.value, depth);
  }

  std::string expand(std::string_view text, int depth) {
    spend(text.size());
    std::string result;
    for (auto start = text.find("${"); start != none; start = text.find("${")) {
      const auto size = find_unnested(text.substr(start + 2), '}');
      if (size == none) break;
      const std::string_view placeholder = text.substr(start, size + 3);
      const bool escaped = text.substr(0, start).ends_with('\\');
      result += text.substr(0, escaped ? start - 1 : start);
      result += escaped ? std::string(placeholder) : replace(placeholder, depth + 1);
      text.remove_prefix(start + placeholder.size());
    }
    return result.append(text);
  }

  std::string replace(std::string_view placeholder, int depth) {
    if (depth > max_placeholder_depth) {
      subject_->fail("its placeholders form a cycle, or pass the limit of 32 levels");
    }
    if (++properties_.placeholders_ > max_placeholders) {
      subject_->fail("it expands past the limit of 10000 placeholders");
    }
    const std::string_view inside = placeholder.substr(2, placeholder.size() - 3);
    const auto colon = find_unnested(inside, ':');
    const std::string name = expand(inside.substr(0, colon), depth);
    if (auto value = look_up(name, depth)) {
      spend(value->size());
      return std::move(*value);
    }
    if (colon != none) return expand(inside.substr(colon + 1), depth);
    if (!keep_unset_) subject_->fail_unset(placeholder, "${NAME:default}");
    return std::string(placeholder);
  }

  std::optional<std::string> look_up(const std::string& name, int depth) {
    if (const char* variable = std::getenv(name.c_str())) return variable;
    const Setting* property = properties_.raw(name);
    if (property == nullptr || property->shape == Setting::Shape::list) return std::nullopt;
    // A name that is written like a variable has no other spellings in the files.
    const bool exact = name.find_first_of("abcdefghijklmnopqrstuvwxyz") == none;
    if (exact && property->line != 0 && property->key != name) return std::nullopt;
    static_cast<void>(property->text());
    return value_of(*property, depth);
  }

  void spend(std::size_t bytes) {
    properties_.resolved_bytes_ += bytes;
    if (properties_.resolved_bytes_ > max_expanded_size)
      subject_->fail("it expands past the limit of 8 MiB");
  }

  const Properties& properties_;
  bool keep_unset_;
  const Setting* subject_ = nullptr;
};

Properties::Properties(std::shared_ptr<const Origin> origin) : origin_(std::move(origin)) {
  Setting variables{origin_};
  variables.children = Setting::of_environment(origin_->folder);
  for (Setting& variable : variables.children) variable.name = key_of_variable(variable.key);
  environment_ = flatten(variables);

  if (const Setting* json = find_in(environment_, "spring.application.json")) {
    const auto inside = std::make_shared<const Origin>(Origin{json->place(), origin_->folder});
    for (const Setting& document : parse_yaml(json->value, inside)) {
      FlatSettings stronger = flatten(document);
      stronger.merge(environment_);
      environment_ = std::move(stronger);
    }
  }
}

void Properties::add(FlatSettings document) {
  for (auto& [key, setting] : document) files_.insert_or_assign(key, std::move(setting));
}

const Setting* Properties::raw(std::string_view key) const {
  if (const Setting* variable = find_in(environment_, key)) return variable;
  std::string dotted(key);
  std::ranges::replace_if(dotted, [](char c) { return c == '-' || c == '_'; }, '.');
  if (const Setting* variable = find_in(environment_, dotted)) return variable;
  return find_in(files_, key);
}

Setting Properties::resolved(Setting setting) const {
  Resolver(*this, false).resolve(setting);
  return setting;
}

std::optional<Setting> Properties::find(std::string_view key) const {
  const Setting* found = raw(key);
  if (found == nullptr) return std::nullopt;
  Setting setting = resolved(*found);
  return setting.empty() ? std::nullopt : std::optional(std::move(setting));
}

std::optional<Setting> Properties::find_text(std::string_view key) const {
  const Setting* found = raw(key);
  if (found == nullptr || found->empty()) return std::nullopt;
  Setting setting = *found;
  Resolver(*this, true).resolve(setting);
  return setting;
}

}  // namespace redgrid::detail
