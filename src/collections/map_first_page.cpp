// How the iteration over a map begins. HSCAN copies each entry on the server, and each page waits
// for the one before, so a map of modest size comes twice as fast in one piece.

#include <algorithm>
#include <cstddef>
#include <utility>

#include <redgrid/collections/arguments.hpp>
#include <redgrid/collections/map_core.hpp>

#include "coordination/flow.hpp"

namespace redgrid::detail::map {
namespace {

constexpr std::size_t sample_size = 200;
// What keeps the server busy for a few milliseconds.
constexpr std::size_t most_entries = 16'000;
constexpr std::size_t most_bytes = std::size_t{2} << 20U;

constexpr Command count{.name = "HLEN", .effect = Effect::master_read};
// Unlike HGETALL it has a limit, which holds even if the map has grown since it was counted.
constexpr Command read_up_to{.name = "HRANDFIELD", .effect = Effect::master_read};

// How many entries like these may come in one piece.
std::size_t limit_for(const Reply& sample) {
  std::size_t bytes = 1;
  for (const Reply& word : sample.elements()) bytes += word.text().size();
  return std::min(most_entries, sample.elements().size() / 2 * most_bytes / bytes);
}

Task<Reply> read_first_page(Flow& flow) {
  // It is answered ahead of the sample, and only a hint, so nothing waits for it.
  const PendingCall counting = CallBuilder(flow.scope(), count).build();
  counting.operation().hush();
  counting.start();
  const PendingCall sampling = scan_from({flow.scope(), scan}, Cursor(), sample_size);
  Reply& page = co_await flow.send(sampling);
  if (cursor_of(page).position == 0 || !counting.done()) co_return std::move(page);

  const std::size_t limit = limit_for(page[1]);
  const Reply& size = counting.value();
  if (size.is_integer() && std::cmp_less(size.integer(), limit)) {
    const PendingCall reading =
        CallBuilder(flow.scope(), read_up_to).arg(capped(limit)).arg("WITHVALUES").build();
    Reply& entries = co_await flow.send(reading);
    if (entries.elements().size() / 2 < limit) {
      page[0] = Reply(std::string("0"));
      page[1] = std::move(entries);
    }
  }
  co_return std::move(page);
}

}  // namespace

Pending<Reply> first_page(const Scope& scope) {
  return make_flow<Reply>(scope, {}, &read_first_page);
}

}  // namespace redgrid::detail::map
