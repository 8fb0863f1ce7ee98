#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include <redgrid/metrics.hpp>

#include "core/error_names.hpp"

namespace redgrid {
namespace {

using Seconds = std::chrono::duration<double>;

/// Label pairs as they stand between the braces.
class Labels {
 public:
  [[nodiscard]] Labels with(std::string_view name, std::string_view value) const {
    Labels more = *this;
    more.text_.append(text_.empty() ? "" : ",").append(name).append("=\"");
    for (const char letter : value) {
      if (letter == '\\' || letter == '"' || letter == '\n') more.text_ += '\\';
      more.text_ += letter == '\n' ? 'n' : letter;
    }
    more.text_ += '"';
    return more;
  }

  [[nodiscard]] std::string braced() const { return text_.empty() ? "" : '{' + text_ + '}'; }

 private:
  std::string text_;
};

/// Gathers samples in any order, because the format wants those of one metric together.
class Page {
 public:
  void counter(std::string_view name, std::string_view help, const Labels& labels,
               std::uint64_t value) {
    sample(family(name, "counter", help), name, "", labels, value);
  }

  void gauge(std::string_view name, std::string_view help, const Labels& labels, auto value) {
    sample(family(name, "gauge", help), name, "", labels, value);
  }

  void histogram(std::string_view name, std::string_view help, const Labels& labels,
                 const Histogram& value) {
    std::string& out = family(name, "histogram", help);
    std::uint64_t count = 0;
    for (std::size_t i = 0; i < value.buckets.size(); ++i) {
      const std::string bound = i < Histogram::bounds.size()
                                    ? fmt::to_string(Seconds(Histogram::bounds[i]).count())
                                    : "+Inf";
      count += value.buckets[i];
      sample(out, name, "_bucket", labels.with("le", bound), count);
    }
    sample(out, name, "_sum", labels, value.sum.count());
    sample(out, name, "_count", labels, count);
  }

  [[nodiscard]] std::string text() const {
    std::string all;
    for (const auto& [name, lines] : families_) all += lines;
    return all;
  }

 private:
  std::string& family(std::string_view name, std::string_view type, std::string_view help) {
    std::string& lines = families_[name];
    if (lines.empty()) {
      lines = fmt::format("# HELP redgrid_{0} {1}\n# TYPE redgrid_{0} {2}\n", name, help, type);
    }
    return lines;
  }

  static void sample(std::string& out, std::string_view name, std::string_view suffix,
                     const Labels& labels, auto value) {
    out += fmt::format("redgrid_{}{}{} {}\n", name, suffix, labels.braced(), value);
  }

  std::map<std::string_view, std::string> families_;
};

void add_commands(Page& page, const Labels& labels, const CommandMetrics& commands) {
  page.histogram("command_duration_seconds", "Time from writing a call to its reply.", labels,
                 commands.latency);
  page.counter("requests_total", "Requests that the answered calls were merged into.", labels,
               commands.requests);
  page.counter("command_retries_total", "Calls that were sent again.", labels, commands.retries);
  for (const auto& [code, count] : commands.errors) {
    page.counter("command_errors_total", "Calls that failed.",
                 labels.with("code", detail::identifier_of(code)), count);
  }
}

void add_servers(Page& page, const Labels& labels, const Metrics& metrics) {
  for (const ServerMetrics& server : metrics.servers) {
    page.gauge(
        "server_connected", "Whether the server's shared connection is up.",
        labels.with("server", server.address).with("role", server.replica ? "replica" : "master"),
        server.connected ? 1 : 0);
  }
  page.counter("reconnects_total", "Shared connections that were made again.", labels,
               metrics.reconnects);
  page.counter("failovers_total", "Masters that were replaced.", labels, metrics.failovers);
  page.gauge("backlog_calls", "Calls that are queued or unanswered.", labels, metrics.backlog);
  page.gauge("backlog_bytes", "Size of the calls that are queued or unanswered.", labels,
             metrics.backlog_bytes);
}

void add_holds(Page& page, const Labels& labels, const HoldMetrics& holds) {
  page.counter("holds_granted_total", "Leased holds that began.", labels, holds.granted);
  page.counter("holds_lost_total", "Holds that ended without a release.", labels, holds.lost);
  page.counter("renewal_failures_total", "Renewals that ended with an error.", labels,
               holds.renewal_failures);
  page.gauge("holds", "Leased holds that are good now.", labels, holds.held);
  page.histogram("hold_duration_seconds", "Length of the holds that ended.", labels, holds.time);
  if (!holds.shortest_lease) return;
  page.gauge("shortest_lease_seconds", "Least time for which a hold is still good.", labels,
             Seconds(*holds.shortest_lease).count());
}

void add_objects(Page& page, const Labels& labels, const Metrics& metrics) {
  for (const auto& [type, waits] : metrics.waits) {
    const Labels typed = labels.with("type", type);
    page.gauge("waiters", "Callers that wait now.", typed, waits.waiting);
    page.histogram("wait_duration_seconds", "Length of the waits that ended.", typed, waits.time);
  }
  for (const auto& [type, holds] : metrics.holds) add_holds(page, labels.with("type", type), holds);
  page.gauge("permits_in_use", "Leased permits that guards hold.", labels, metrics.permits_in_use);
  page.counter("cache_hits_total", "Keys that a local cache served.", labels, metrics.cache_hits);
  page.counter("cache_misses_total", "Keys that a local cache did not have.", labels,
               metrics.cache_misses);
  page.counter("leader_terms_total", "Elections won.", labels, metrics.leader_terms);
  page.counter("leader_skips_total", "Elections not won in time.", labels, metrics.leader_skips);
}

void add_client(Page& page, const Labels& labels, const Metrics& metrics) {
  add_commands(page, labels, metrics.commands);
  add_servers(page, labels, metrics);
  add_objects(page, labels, metrics);
}

}  // namespace

std::string to_prometheus(const Metrics& snapshot) {
  Page page;
  add_client(page, {}, snapshot);
  return page.text();
}

std::string to_prometheus(const std::map<std::string, Metrics>& by_client) {
  Page page;
  for (const auto& [name, snapshot] : by_client) {
    add_client(page, Labels().with("client", name), snapshot);
  }
  return page.text();
}

}  // namespace redgrid
