#include "config/syntax/yaml.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "config/file.hpp"
#include "config/syntax/words.hpp"

namespace redgrid::detail {
namespace {

using Shape = Setting::Shape;

/// A value as written. An alias shares it, so there may be cycles.
struct Element {
  Shape shape;
  int line;
  std::string tag;
  std::string value;
  std::vector<const Element*> children;  ///< In a map, keys and values in turn.
};

// `!<a.B>`, `!a.B` and `!!a.B` all give `a.B`. YAML's own tags say nothing that is needed.
std::string class_in(std::string_view tag) {
  constexpr std::string_view standard = "tag:yaml.org,2002:";
  if (tag.starts_with(standard)) {
    tag.remove_prefix(standard.size());
    for (const char* own : {"str", "int", "bool", "map", "seq"}) {
      if (tag == own) return {};
    }
  }
  if (tag.starts_with('!') || tag == "?") tag.remove_prefix(1);
  return std::string(tag);
}

/// Counts values against the limits.
class Budget {
 public:
  explicit Budget(const Origin& origin) : origin_(origin) {}

  void spend(int line, std::size_t depth, std::size_t bytes) {
    if (depth > 64) origin_.fail(line, "it is nested deeper than the limit of 64 levels");
    if (++values_ > 100'000) origin_.fail(line, "it has more than the limit of 100000 values");
    bytes_ += bytes;
    if (bytes_ > max_expanded_size) origin_.fail(line, "it expands past the limit of 8 MiB");
  }

 private:
  const Origin& origin_;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

/// Collects the parser's events. yaml-cpp's own tree cannot be limited while it is being built.
class Collector final : public YAML::EventHandler {
 public:
  explicit Collector(const Origin& origin) : budget_(origin) {}

  [[nodiscard]] const std::vector<const Element*>& documents() const { return documents_; }
  [[nodiscard]] int last_line() const { return nodes_.empty() ? 1 : nodes_.back().line; }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At some stray characters yaml-cpp starts one document after another, without moving on.
    if (mark.pos == std::exchange(document_start_, mark.pos)) {
      throw YAML::ParserException(mark, "unexpected character");
    }
  }
  void OnDocumentEnd() override { anchors_.clear(); }
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(Shape::null, mark, {}, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    attach(anchors_.at(anchor), mark);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    add(Shape::scalar, mark, tag, anchor).value = value;
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back(&add(Shape::list, mark, tag, anchor));
  }
  void OnSequenceEnd() override { open_.pop_back(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back(&add(Shape::map, mark, tag, anchor));
  }
  void OnMapEnd() override { open_.pop_back(); }

 private:
  Element& add(Shape shape, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor) {
    Element& node = nodes_.emplace_back(Element{shape, mark.line + 1, class_in(tag), {}, {}});
    if (anchor != YAML::NullAnchor) anchors_[anchor] = &node;
    attach(&node, mark);
    return node;
  }

  void attach(const Element* node, const YAML::Mark& mark) {
    budget_.spend(mark.line + 1, open_.size(), node->tag.size());
    (open_.empty() ? documents_ : open_.back()->children).push_back(node);
  }

  Budget budget_;
  std::deque<Element> nodes_;
  std::vector<Element*> open_;
  std::vector<const Element*> documents_;
  std::map<YAML::anchor_t, const Element*> anchors_;
  int document_start_ = -1;
};

/// Turns nodes into settings, within the limits.
class Expander {
 public:
  explicit Expander(const Origin& origin) : budget_(origin) {}

  void expand(const Element& node, Setting& setting, std::size_t depth) {
    budget_.spend(setting.line, depth, setting.key.size() + node.value.size() + node.tag.size());
    setting.shape = node.shape;
    setting.tag = node.tag;
    setting.value = node.value;
    if (node.shape == Shape::map) return add_entries(node, setting, depth);
    for (const Element* item : node.children) {
      std::string key = fmt::format("{}[{}]", setting.key, setting.children.size());
      setting.children.push_back({setting.origin, item->line, std::move(key)});
      expand(*item, setting.children.back(), depth + 1);
    }
  }

 private:
  void add_entries(const Element& node, Setting& map, std::size_t depth) {
    std::set<std::string> names;
    std::vector<const Element*> merged;
    for (std::size_t i = 0; i + 1 < node.children.size(); i += 2) {
      const Element& name = *node.children[i];
      const Element* value = node.children[i + 1];
      std::string key = map.key.empty() ? name.value : map.key + '.' + name.value;
      map.children.push_back({map.origin, name.line, std::move(key), name.value});
      Setting& entry = map.children.back();
      if (name.shape == Shape::scalar && !names.insert(name.value).second) {
        entry.fail("the key is given twice; keep one");
      }
      if (name.value == "<<") {
        merged = value->shape == Shape::list ? value->children : std::vector{value};
        map.children.pop_back();
      } else {
        expand(*value, entry, depth + 1);
      }
    }
    for (const Element* source : merged) merge(*source, map, names, depth + 1);
  }

  void merge(const Element& source, Setting& map, std::set<std::string>& names, std::size_t depth) {
    if (source.shape != Shape::map) map.fail("only keys with values can be merged with <<");
    Setting defaults{map.origin, map.line, map.key};
    expand(source, defaults, depth);
    for (Setting& entry : defaults.children) {
      if (names.insert(entry.name).second) map.children.push_back(std::move(entry));
    }
  }

  Budget budget_;
};

[[noreturn]] void explain(const YAML::Exception& error, std::string_view text, int last_good_line,
                          const Origin& origin) {
  if (error.msg == YAML::ErrorMsg::DOC_IN_SCALAR) {
    origin.fail(last_good_line, "invalid YAML: a quote here or just below is not closed");
  }
  const int line = error.mark.line + 1;
  const auto lines = split(text, '\n');
  const auto index = std::min(static_cast<std::size_t>(error.mark.line), lines.size() - 1);
  if (lines[index].substr(0, lines[index].find_first_not_of(" \t")).contains('\t')) {
    origin.fail(line, "invalid YAML: indent with spaces, not tabs");
  }
  // yaml-cpp quotes the text only after a colon.
  origin.fail(line, fmt::format("invalid YAML ({}); check the indentation and quotes",
                                error.msg.substr(0, error.msg.find(':'))));
}

}  // namespace

std::vector<Setting> parse_yaml(const std::string& text,
                                const std::shared_ptr<const Origin>& origin) {
  Collector collector(*origin);
  try {
    // Without an end marker, yaml-cpp lets an open quote swallow the rest of the text.
    std::istringstream input(text + "\n...\n");
    YAML::Parser parser(input);
    while (parser.HandleNextDocument(collector)) {
    }
  } catch (const YAML::Exception& error) {
    explain(error, text, collector.last_line(), *origin);
  }

  std::vector<Setting> documents;
  Expander expander(*origin);
  for (const Element* root : collector.documents()) {
    if (root->shape == Shape::null) continue;
    documents.push_back({origin, root->line});
    expander.expand(*root, documents.back(), 0);
  }
  return documents;
}

}  // namespace redgrid::detail
