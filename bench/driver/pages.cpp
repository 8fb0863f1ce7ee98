#include "pages.hpp"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include <fmt/os.h>

#include "standing.hpp"

namespace bench {

void write_table(const std::filesystem::path& path, const std::vector<Row>& rows,
                 const Results& results) {
  auto file = fmt::output_file(path.string());
  file.print(
      "| Row | redgrid | Redisson | Other peer | Ratio | Target | p99, µs | Server, µs |\n"
      "|---|--:|--:|--:|--:|--:|--:|--:|\n");
  for (const Row& row : rows) {
    const Standing standing(row, results);
    if (!standing.ratio()) continue;
    const Result& ours = *standing.of("redgrid");
    const Result* redisson = standing.of("redisson");
    const auto beside_redisson = [&](double Result::* figure, int places) {
      return fmt::format("{:.{}f}", ours.*figure, places) +
             (redisson ? fmt::format(" ({:.{}f})", redisson->*figure, places) : "");
    };
    const std::string& peer = row.peers.front();
    const std::string other = fmt::format("{} {}", peer == "boost" ? "Boost.Redis" : peer,
                                          speed(standing.of(peer)->ops_per_s));
    file.print("| `{}` | {} | {} | {} | {:.2f} | {} | {} | {} |\n", row.name, speed(ours.ops_per_s),
               redisson ? speed(redisson->ops_per_s) : "", peer == "redisson" ? "" : other,
               *standing.ratio(), row.target, beside_redisson(&Result::p99_us, 0),
               beside_redisson(&Result::server_us, 2));
  }
  file.print("\nRedisson's 99th percentile and server time are in brackets.\n");
}

// The background is the page's, so every colour is a mid-tone that shows on white and on black.
void write_chart(const std::filesystem::path& path, const std::vector<Row>& rows,
                 const Results& results) {
  constexpr int left = 170;
  constexpr int top = 28;
  constexpr int pitch = 17;
  constexpr int target_width = 160;
  constexpr double longest_share = 3;

  std::vector<std::pair<double, std::string>> shares;
  for (const Row& row : rows) {
    const auto ratio = Standing(row, results).ratio();
    if (ratio) shares.emplace_back(*ratio / row.target, row.name);
  }
  std::ranges::sort(shares, std::greater());

  const int bottom = top + pitch * static_cast<int>(shares.size());
  auto file = fmt::output_file(path.string());
  file.print(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" role="img" )"
             R"(font-family="sans-serif" font-size="12" fill="#768390">)"
             "\n<title>redgrid's speed as a share of each row's target</title>\n",
             left + target_width * longest_share + 50, bottom + 4);
  for (int y = top; const auto& [share, name] : shares) {
    const double width = target_width * std::min(share, longest_share);
    file.print(R"svg(<g transform="translate({} {})">)svg"
               R"(<text x="-8" y="11" text-anchor="end">{}</text>)"
               R"(<rect width="{:.0f}" height="13" fill="{}"/>)"
               R"(<text x="{:.0f}" y="11">{:.0f}%</text></g>)"
               "\n",
               left, y, name, width, share >= 1 ? "#3b8eea" : "#e0823d",
               std::max<double>(width, target_width) + 6, 100 * share);
    y += pitch;
  }
  file.print(R"(<path d="M{0} {1}V{2}" stroke="#768390" stroke-dasharray="3"/>)"
             R"(<text x="{0}" y="{3}" text-anchor="middle">target</text>)"
             "\n</svg>\n",
             left + target_width, top - 6, bottom, top - 12);
}

}  // namespace bench
