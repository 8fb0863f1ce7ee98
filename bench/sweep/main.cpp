#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <regex>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/os.h>
#include <fmt/ranges.h>

#include <redgrid/testing/certificates.hpp>
#include <redgrid/testing/proxy.hpp>
#include <redgrid/testing/redis_server.hpp>

#include "driver/arguments.hpp"
#include "driver/machine.hpp"
#include "sweep/plain.hpp"
#include "sweep/timing.hpp"

namespace bench::sweep {
namespace {

using namespace std::chrono_literals;
namespace testing = redgrid::testing;

constexpr auto usage = R"(Usage: ./dev bench sweep [OPTION...] [REGEX]
Times the cases that match, such as map.get/1KB/async, against the same bytes sent as plain
hiredis commands. Lists them worst first, and writes build/sweep.tsv.
  --long   use windows ten times as long, for a closer look at a few cases
  --smoke  only check, on small sizes, that the cases run and give right results
)";

constexpr double tolerated_ratio = 2;
constexpr std::array view_names{"blocking", "async", "batch"};

struct Case {
  std::string name;
  const Operation* operation;
  View view;
};

struct Line {
  std::string name;
  Cost ours;
  Cost plain;

  [[nodiscard]] double ratio() const { return ours.us / plain.us; }
};

bool applies(const Kind& kind, const Shape& shape) {
  using enum Holds;
  if (shape.structs) return kind.with_structs != nullptr;
  if (shape.bytes != usual_bytes) return kind.holds != nothing && kind.holds != numbers;
  if (shape.elements > usual_elements) return kind.holds == values || kind.holds == numbers;
  if (shape.objects > 1) return kind.holds != requests && kind.holds != messages;
  return shape.callers == 1 || kind.holds != messages;
}

std::vector<View> views_of(const Operation& operation, const Shape& shape) {
  const View last = std::ranges::min(operation.calls, {}, &Call::last_view).last_view;
  std::vector<View> views;
  if (shape.in_flight <= usual_in_flight) views.push_back(View::blocking);
  for (const View view : {View::async, View::batch}) {
    if (view <= last && shape.callers == 1) views.push_back(view);
  }
  return views;
}

Round round_of(const Operation& operation, const redgrid::Client& client, View view) {
  return [&operation, &client, view](std::span<Item> items) {
    for (const Call& call : operation.calls) {
      call.make(client, std::min(view, call.last_view), items);
    }
  };
}

Round round_of(const Operation& operation, Endpoint endpoint) {
  return std::bind_front(&Plain::run, std::make_shared<Plain>(endpoint, operation.plain));
}

Shape shrunk(Shape shape) {
  shape.bytes = std::min(shape.bytes, 20'000UL);
  for (std::size_t* size : {&shape.elements, &shape.objects, &shape.callers, &shape.in_flight}) {
    *size = std::min(*size, 3UL);
  }
  return shape;
}

class Sweep {
 public:
  explicit Sweep(const Arguments& arguments)
      : pattern_(arguments.pattern), smoke_(arguments.has("--smoke")) {
    if (arguments.has("--long")) window_ *= 10;
    if (smoke_) window_ = {};
    proxy_.delay_replies(1ms);
    pin_to(client_core_);
  }

  void run(const Kind& kind, const Shape& shape) {
    testing::RedisServer& server = shape.link == Link::tls ? tls_server_ : server_;
    const Endpoint endpoint{shape.link == Link::delayed ? proxy_.port() : server.port(),
                            shape.link == Link::tls};
    try {
      measure(kind, shape, endpoint, server.pid());
    } catch (const std::exception& error) {
      fmt::print(stderr, "{} FAILED: {}\n", current_, error.what());
      ++failures;
    }
    server.command({"FLUSHALL"}).check();
  }

  std::vector<Line> lines;
  int failures = 0;

 private:
  static redgrid::Client connect(Endpoint endpoint) {
    auto config = redgrid::Config::from_url(fmt::format("127.0.0.1:{}", endpoint.port));
    if (endpoint.tls) config.tls.emplace().ca_file = testing::Certificates::shared().authority();
    return redgrid::Client(config);
  }

  static void fill(const Subject& subject, const Stage& stage, Endpoint endpoint) {
    const auto apply = [&](const Operation& step, std::size_t elements) {
      const auto everywhere = std::bind_front(cover, stage.shape, stage.shape.objects, elements);
      if (!step.calls.empty()) everywhere(round_of(step, stage.client, View::async));
      if (!step.plain.empty()) everywhere(round_of(step, endpoint));
    };
    apply(subject.prepare, 1);
    apply(subject.fill, stage.shape.elements);
  }

  [[nodiscard]] std::vector<Case> cases(const Kind& kind, const Shape& shape,
                                        const Subject& subject) const {
    std::vector<Case> matching;
    for (const Operation& operation : subject.operations) {
      for (const View view : views_of(operation, shape)) {
        const auto name = fmt::format("{}.{}/{}/{}", kind.name, operation.name, shape.name,
                                      view_names.at(static_cast<std::size_t>(view)));
        if (std::regex_search(name, pattern_)) matching.push_back({name, &operation, view});
      }
    }
    return matching;
  }

  void measure(const Kind& kind, const Shape& shape, Endpoint endpoint, pid_t server) {
    current_ = fmt::format("{}/{}", kind.name, shape.name);
    const auto make = shape.structs ? kind.with_structs : kind.with_strings;
    // A small one is quick to make, and tells whether any case is wanted.
    if (cases(kind, shape, make({connect(endpoint), shrunk(shape)})).empty()) return;
    const Stage stage{connect(endpoint), smoke_ ? shrunk(shape) : shape};
    const Subject subject = make(stage);
    fill(subject, stage, endpoint);

    std::size_t our_picks = 0;
    std::size_t plain_picks = 0;
    // The async and batch views are compared with the same pipeline.
    std::map<std::pair<const Operation*, std::size_t>, Cost> plain_costs;
    for (const Case& each : cases(kind, shape, subject)) {
      current_ = each.name;
      const Operation& operation = *each.operation;
      const std::size_t in_flight = each.view == View::blocking ? 1 : stage.shape.in_flight;
      const auto cost = [&](std::function<Round()> begin, std::size_t& picks) {
        return time({stage.shape, operation.pick, in_flight, std::move(begin), picks}, server,
                    window_);
      };
      const auto [plain, is_new] = plain_costs.try_emplace({&operation, in_flight});
      if (is_new) plain->second = cost([&] { return round_of(operation, endpoint); }, plain_picks);
      const Cost ours =
          cost([&] { return round_of(operation, stage.client, each.view); }, our_picks);
      require(subject.intact());
      lines.push_back({each.name, ours, plain->second});
    }
  }

  std::regex pattern_;
  bool smoke_;
  std::chrono::microseconds window_ = 7ms;
  std::string current_;
  // The servers and the proxy start on the core that this leaves the thread on.
  int client_core_ = pin_to_server_core();
  testing::RedisServer server_;
  testing::RedisServer tls_server_{{.tls = testing::Tls::on}};
  testing::Proxy proxy_{server_.port()};
};

std::array<double, 6> figures(const Line& line) {
  return {line.ours.us,  line.ours.client_us,  line.ours.server_us,
          line.plain.us, line.plain.client_us, line.plain.server_us};
}

void save(const std::vector<Line>& lines) {
  auto file = fmt::output_file(BENCH_RESULTS "/sweep.tsv");
  file.print("case\tratio\tus\tclient_us\tserver_us\tplain_us\tplain_client_us\tplain_server_us\n");
  for (const Line& line : lines) {
    file.print("{}\t{:.2f}\t{:.3f}\n", line.name, line.ratio(), fmt::join(figures(line), "\t"));
  }
}

void print(const std::vector<Line>& lines) {
  fmt::print("{:<50}{:>9}{:>10}{:>10}{:>10}{:>10}{:>10}{:>10}\n", "microseconds an operation",
             "ratio", "redgrid", "client", "server", "plain", "client", "server");
  for (const Line& line : lines) {
    fmt::print("{:<50}{:>9.2f} {:>9.2f}\n", line.name, line.ratio(), fmt::join(figures(line), " "));
  }
  const auto costly = [](const Line& line) { return line.ratio() > tolerated_ratio; };
  fmt::print("\n{} cases cost over {} times the plain commands; docs/sweep.md has the reasons.\n",
             std::ranges::count_if(lines, costly), tolerated_ratio);
}

int run(const Arguments& arguments) {
  Sweep sweep(arguments);
  const bool smoke = arguments.has("--smoke");
  for (const auto& kinds :
       {typed_kinds(), collection_kinds(), queue_kinds(), synchronizer_kinds(), service_kinds()}) {
    for (const Kind& kind : kinds) {
      for (const Shape& shape : shapes) {
        if (!applies(kind, shape)) continue;
        const auto began = std::chrono::steady_clock::now();
        const std::size_t before = sweep.lines.size();
        sweep.run(kind, shape);
        if (smoke || sweep.lines.size() == before) continue;
        const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
        fmt::print(stderr, "{}/{}: {:.1f} s\n", kind.name, shape.name, took.count());
        // Saved as it goes, so that an interrupted run keeps its figures.
        std::ranges::sort(sweep.lines, std::greater(), &Line::ratio);
        save(sweep.lines);
      }
    }
  }
  if (sweep.lines.empty() && sweep.failures == 0) {
    throw std::runtime_error("no case matches " + arguments.pattern);
  }
  if (!smoke) print(sweep.lines);
  fmt::print("Cases with right results: {}. Failed: {}.\n", sweep.lines.size(), sweep.failures);
  return sweep.failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace bench::sweep

int main(int argc, char** argv) {
  return bench::run_program({argv + 1, argv + argc}, bench::sweep::usage, {"--long", "--smoke"},
                            bench::sweep::run);
}
