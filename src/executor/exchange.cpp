#include "executor/exchange.hpp"

#include <string>
#include <utility>

#include <boost/unordered/unordered_flat_map.hpp>

#include "connection/resp.hpp"

namespace redgrid::detail::exchange {
namespace {

std::string_view own_words(const Call& call) { return call.words(Call::Part::own).bytes; }

}  // namespace

void write_lookup(WriteBuffer& out, std::span<const Ref<Call>> calls) {
  resp::begin_command(out, 2 + calls.size());
  resp::bulk(out, calls[0]->command().looks_up);
  resp::raw(out, calls[0]->words(Call::Part::keys).bytes);
  for (const auto& call : calls) {
    std::string_view rest = own_words(*call);
    resp::take_bulk(rest);
    resp::raw(out, {own_words(*call).data(), rest.data()});
  }
}

Reply old_values(std::span<Reply, 2> replies, std::span<const Ref<Call>> calls) {
  Reply& old = replies[0];
  if (replies[1].is_error()) return std::move(replies[1]);
  if (calls.size() == 1 || !old.is_list() || old.elements().size() != calls.size()) {
    return std::move(old);
  }
  // A field that comes twice has by then the value of the earlier call.
  boost::unordered_flat_map<std::string_view, std::string_view, std::hash<std::string_view>> latest(
      calls.size());
  for (std::size_t i = 0; i < calls.size(); ++i) {
    std::string_view rest = own_words(*calls[i]);
    const auto [entry, added] = latest.try_emplace(resp::take_bulk(rest));
    if (!added) old[i] = Reply(std::string(resp::take_bulk(entry->second)));
    entry->second = rest;
  }
  return std::move(old);
}

}  // namespace redgrid::detail::exchange
