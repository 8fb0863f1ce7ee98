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
      : pattern_(arguments.pattern),
        smoke_(arguments.has("--smoke")),
        window_(smoke_                    ? 0ms
                : arguments.has("--long") ? 100ms
                                          : 10ms) {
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

  void measure(const Kind& kind, const Shape& shape, Endpoint endpoint, pid_t server) {
    current_ = fmt::format("{}/{}", kind.name, shape.name);
    const Stage stage{connect(endpoint), smoke_ ? shrunk(shape) : shape};
    const Subject subject = (shape.structs ? kind.with_structs : kind.with_strings)(stage);
    bool filled = false;
    std::array<std::size_t, 2> risen{};
    for (const Operation& operation : subject.operations) {
      std::map<std::size_t, Cost> plain_costs;
      for (const View view : views_of(operation, shape)) {
        const auto name = fmt::format("{}.{}/{}/{}", kind.name, operation.name, shape.name,
                                      view_names.at(static_cast<std::size_t>(view)));
        if (!std::regex_search(name, pattern_)) continue;
        current_ = name;
        if (!std::exchange(filled, true)) fill(subject, stage, endpoint);

        const std::size_t in_flight = view == View::blocking ? 1 : stage.shape.in_flight;
        const auto cost = [&](std::function<Round()> begin, std::size_t& count) {
          return time({stage.shape, operation.pick, in_flight, std::move(begin), count}, server,
                      window_);
        };
        if (!plain_costs.contains(in_flight)) {
          plain_costs[in_flight] = cost([&] { return round_of(operation, endpoint); }, risen[0]);
        }
        const Cost ours = cost([&] { return round_of(operation, stage.client, view); }, risen[1]);
        require(subject.intact());
        lines.push_back({name, ours, plain_costs[in_flight]});
      }
    }
  }

  std::regex pattern_;
  bool smoke_;
  std::chrono::microseconds window_;
  std::string current_;
  // The servers and the proxy start on the core that this leaves the thread on.
  int client_core_ = pin_to_server_core();
  testing::RedisServer server_;
  testing::RedisServer tls_server_{{.tls = testing::Tls::on}};
  testing::Proxy proxy_{server_.port()};
};

void report(std::vector<Line> lines) {
  std::ranges::sort(lines, std::greater(), &Line::ratio);
  auto file = fmt::output_file(BENCH_RESULTS "/sweep.tsv");
  file.print("case\tratio\tus\tclient_us\tserver_us\tplain_us\tplain_client_us\tplain_server_us\n");
  fmt::print("{:<50}{:>7}{:>10}{:>10}{:>10}{:>10}{:>10}{:>10}\n", "microseconds an operation",
             "ratio", "redgrid", "client", "server", "plain", "client", "server");
  for (const Line& line : lines) {
    const std::array figures{line.ours.us,  line.ours.client_us,  line.ours.server_us,
                             line.plain.us, line.plain.client_us, line.plain.server_us};
    fmt::print("{:<50}{:>7.2f}{:>10.2f}\n", line.name, line.ratio(), fmt::join(figures, ""));
    file.print("{}\t{:.2f}\t{:.3f}\n", line.name, line.ratio(), fmt::join(figures, "\t"));
  }
  const auto costly = [](const Line& line) { return line.ratio() > tolerated_ratio; };
  fmt::print("\n{} cases cost over {} times the plain commands; docs/sweep.md has the reasons.\n",
             std::ranges::count_if(lines, costly), tolerated_ratio);
}

int run(const Arguments& arguments) {
  Sweep sweep(arguments);
  for (const auto& kinds :
       {typed_kinds(), collection_kinds(), queue_kinds(), synchronizer_kinds(), service_kinds()}) {
    for (const Kind& kind : kinds) {
      for (const Shape& shape : shapes) {
        if (applies(kind, shape)) sweep.run(kind, shape);
      }
    }
  }
  if (sweep.lines.empty() && sweep.failures == 0) {
    throw std::runtime_error("no case matches " + arguments.pattern);
  }
  if (!arguments.has("--smoke")) report(sweep.lines);
  fmt::print("Cases with right results: {}. Failed: {}.\n", sweep.lines.size(), sweep.failures);
  return sweep.failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace bench::sweep

int main(int argc, char** argv) {
  return bench::run_program({argv + 1, argv + argc}, bench::sweep::usage, {"--long", "--smoke"},
                            bench::sweep::run);
}
