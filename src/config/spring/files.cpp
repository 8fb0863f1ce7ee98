#include "config/spring/files.hpp"

#include <cstdlib>
#include <filesystem>
#include <set>
#include <utility>

#include "config/file.hpp"
#include "config/spring/profiles.hpp"
#include "config/syntax/properties.hpp"
#include "config/syntax/words.hpp"
#include "config/syntax/yaml.hpp"

namespace redgrid::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_files = 100;

bool is_present(const fs::path& path) { return type_of_file(path) != fs::file_type::not_found; }

std::vector<Setting> parse(const std::string& path, const std::string& text) {
  const auto origin = Origin::of_file(path);
  return is_properties(text, path) ? parse_properties(text, origin) : parse_yaml(text, origin);
}

/// One pass over the files. Without profiles it takes only the documents that always apply.
class Loader {
 public:
  Loader(const std::string& path, const std::vector<Setting>& documents, Profiles* profiles)
      : properties_(Origin::of_file(path)), profiles_(profiles) {
    is_new(path);
    add_documents(documents);
    add_profile_files(path);
  }

  Properties take() && { return std::move(properties_); }

 private:
  bool is_new(const fs::path& path) {
    if (files_.size() == max_files)
      properties_.origin().fail(0, "it passes the limit of 100 files");
    return files_.insert(path.lexically_normal()).second;
  }

  void add_file(const std::string& path, std::string_view context = {}) {
    if (is_new(path)) add_documents(parse(path, read_text(path, context)));
  }

  void add_profile_files(const fs::path& path) {
    if (profiles_ == nullptr) return;
    for (const std::string& profile : profiles_->active()) {
      for (const char* extension : {".yaml", ".yml", ".properties"}) {
        const fs::path file =
            path.parent_path() / (path.stem().string() + '-' + profile + extension);
        if (!is_present(file)) continue;
        profiles_->mention(profile);
        add_file(file);
      }
    }
  }

  void add_documents(const std::vector<Setting>& documents) {
    for (const Setting& document : documents) {
      if (document.shape != Setting::Shape::map) {
        document.fail("this is neither Redisson's YAML nor Spring's YAML or properties");
      }
      const FlatSettings flat = flatten(document);
      if (!is_active(flat)) continue;
      properties_.add(flat);
      if (const auto imports = own(flat, "spring.config.import")) {
        for (const Setting& location : imports->items()) add_import(location);
      }
    }
  }

  [[nodiscard]] std::optional<Setting> own(const FlatSettings& document,
                                           std::string_view key) const {
    const auto found = document.find(relaxed(key));
    if (found == document.end() || found->second.empty()) return std::nullopt;
    return properties_.resolved(found->second);
  }

  [[nodiscard]] bool is_active(const FlatSettings& document) const {
    refuse_unknown_conditions(document);
    bool active = true;
    // The second is the form before Spring Boot 2.4.
    for (const char* key : {"spring.config.activate.on-profile", "spring.profiles"}) {
      if (const auto expressions = own(document, key)) {
        active = profiles_ != nullptr && profiles_->accept(*expressions) && active;
      }
    }
    if (const auto platform = own(document, "spring.config.activate.on-cloud-platform")) {
      const bool on_kubernetes = std::getenv("KUBERNETES_SERVICE_HOST") != nullptr;
      active = platform->choice<bool>({{"kubernetes", on_kubernetes}, {"none", !on_kubernetes}}) &&
               active;
    }
    return active;
  }

  // A document whose condition is misspelt would always apply.
  static void refuse_unknown_conditions(const FlatSettings& document) {
    static const std::vector<std::string> known{"spring.config.activate.on-profile",
                                                "spring.config.activate.on-cloud-platform"};
    for (const auto& [key, setting] : document) {
      if (!key.starts_with("SPRING.CONFIG.") || setting.empty()) continue;
      const auto meant = likely_meant(key, known);
      if (meant ? relaxed(*meant) != key : key.starts_with("SPRING.CONFIG.ACTIVATE")) {
        setting.fail_unknown(key, known);
      }
    }
  }

  void add_import(Setting location) {
    constexpr std::string_view optional = "optional:";
    const bool required = !location.text().starts_with(optional);
    if (!required) location.value.erase(0, optional.size());
    // A hint such as [.yaml] is not needed.
    if (location.value.ends_with(']')) {
      location.value = location.value.substr(0, location.value.rfind('['));
    }
    const std::string path = location.path();
    if (!required && !is_present(path)) return;
    add_file(path, location.place() + ": ");
    add_profile_files(path);
  }

  Properties properties_;
  Profiles* profiles_;
  std::set<fs::path> files_;
};

}  // namespace

Properties load_spring_files(const std::string& path, const std::string& text,
                             const std::vector<std::string>& profiles) {
  const std::vector<Setting> documents = parse(path, text);
  Profiles active(Loader(path, documents, nullptr).take(), profiles);
  Properties properties = Loader(path, documents, &active).take();
  active.require_chosen_mentioned(properties.origin());
  return properties;
}

}  // namespace redgrid::detail
