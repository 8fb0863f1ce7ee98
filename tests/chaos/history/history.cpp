#include "chaos/history/history.hpp"

#include <algorithm>
#include <array>
#include <sstream>
#include <stdexcept>
#include <string_view>

namespace redgrid::chaos {
namespace {

constexpr auto kind_names = std::to_array<std::string_view>(
    {"work",  "error",   "stuck", "hold",    "lease",    "permit",    "token",
     "grant", "attempt", "ack",   "refusal", "sighting", "delay",     "copies",
     "entry", "total",   "doubt", "gauge",   "fault",    "lost_write"});
static_assert(kind_names.size() == static_cast<std::size_t>(Kind::lost_write) + 1);

std::string printable(std::string text) {
  for (char& c : text) {
    if (c < ' ' || c > '~') c = '?';
  }
  return text;
}

Event from_line(const std::string& line) {
  std::istringstream fields(line);
  const auto next = [&] {
    std::string field;
    std::getline(fields, field, '\t');
    return field;
  };
  const auto* const kind = std::ranges::find(kind_names, next());
  if (kind == kind_names.end()) throw std::runtime_error("not an event: " + line);
  return {.kind = static_cast<Kind>(kind - kind_names.begin()),
          .object = next(),
          .id = next(),
          .begin = Time(std::stoll(next())),
          .end = Time(std::stoll(next())),
          .value = std::stoll(next()),
          .limit = std::stoll(next()),
          .note = next()};
}

}  // namespace

std::string to_line(const Event& event) {
  std::ostringstream line;
  line << kind_names.at(static_cast<std::size_t>(event.kind)) << '\t' << printable(event.object)
       << '\t' << event.id << '\t' << event.begin.count() << '\t' << event.end.count() << '\t'
       << event.value << '\t' << event.limit << '\t' << printable(event.note);
  return line.str();
}

Recorder::Recorder(const std::filesystem::path& folder, const std::string& process) {
  std::filesystem::create_directories(folder);
  file_.exceptions(std::ios::failbit | std::ios::badbit);
  file_.open(folder / (process + ".history"));
}

void Recorder::record(const Event& event) {
  const std::string line = to_line(event);
  const std::scoped_lock lock(mutex_);
  file_ << line << std::endl;
}

History::History(Events events) {
  for (Event& event : events) events_[event.kind].push_back(std::move(event));
  for (auto& [kind, alike] : events_) {
    std::sort(alike.begin(), alike.end(),
              [](const Event& a, const Event& b) { return a.begin < b.begin; });
  }
}

History History::read(const std::filesystem::path& folder) {
  Events events;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() != ".history") continue;
    std::ifstream file(entry.path());
    // A line without its newline was cut short by a kill.
    for (std::string line; std::getline(file, line) && !file.eof();) {
      events.push_back(from_line(line));
    }
  }
  return History(std::move(events));
}

const History::Events& History::all(Kind kind) const {
  static const Events none;
  const auto found = events_.find(kind);
  return found == events_.end() ? none : found->second;
}

std::map<std::string, History::Events> History::by_object(Kind kind) const {
  std::map<std::string, Events> groups;
  for (const Event& event : all(kind)) groups[event.object].push_back(event);
  return groups;
}

}  // namespace redgrid::chaos
