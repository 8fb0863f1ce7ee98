#include "services/tasks/layout.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstddef>
#include <iterator>
#include <utility>

#include <fmt/compile.h>
#include <fmt/format.h>

#include <redgrid/queues/reliable_queue_core.hpp>

#include "queues/reliable/layout.hpp"

namespace redgrid::detail::tasks {
namespace {

constexpr std::string_view results = "results";
constexpr std::string_view expiries = "expiries";
constexpr std::string_view watchers = "watchers";
constexpr std::string_view schedules = "schedules";
constexpr std::string_view closed = "shutdown";

std::vector<std::string> side_keys(const Target& executor) {
  std::vector<std::string> keys = reliable::side_keys(executor);
  const Scope dead = reliable::dead_letters(make_scope(*executor.engine, kind, executor.key));
  std::ranges::move(reliable::side_keys(*dead.target), std::back_inserter(keys));
  keys.push_back(dead.target->key);
  for (const std::string_view suffix : {results, expiries, watchers, schedules, closed}) {
    keys.push_back(executor.suffixed(suffix));
  }
  return keys;
}

void add_result_keys(const Target& executor, CallBuilder& call) {
  for (const std::string_view suffix : {results, expiries, watchers}) {
    call.key(executor.suffixed(suffix));
  }
}

Channel channel_for(const Target& executor, std::string_view audience) {
  return {Channel::Type::automatic, executor.suffixed(results).append(1, ':').append(audience)};
}

[[noreturn]] void refuse() { throw Error(Errc::decode_failed, "the message is no task"); }

void put_field(fmt::memory_buffer& out, std::string_view bytes) {
  fmt::format_to(fmt::appender(out), FMT_COMPILE("{}:{}"), bytes.size(), bytes);
}

std::string_view take_field(std::string_view& bytes) {
  const auto size = static_cast<std::size_t>(take_number(bytes, ':'));
  if (size > bytes.size()) refuse();
  return std::exchange(bytes, bytes.substr(size)).substr(0, size);
}

}  // namespace

const Kind kind{"RExecutorService", side_keys};

void add_keys(const Target& executor, CallBuilder& call) {
  reliable::add_keys(executor, call);
  add_result_keys(executor, call);
  call.key(executor.suffixed(schedules)).key(executor.suffixed(closed));
}

void add_sending_keys(const Target& executor, CallBuilder& call) {
  reliable::add_sending_keys(executor, call);
  call.key(executor.suffixed(closed));
}

void add_finishing_keys(const Target& executor, CallBuilder& call) {
  reliable::add_acknowledging_keys(executor, call);
  add_result_keys(executor, call);
}

Channel results_channel(const Target& executor) {
  return channel_for(executor, executor.engine->id);
}

Channel cancellations_channel(const Target& executor) { return channel_for(executor, "cancelled"); }

std::int64_t take_number(std::string_view& bytes, char separator) {
  // What a clock can hold, and so safe to compute with.
  constexpr std::int64_t largest = std::chrono::floor<Milliseconds>(Nanoseconds::max()).count();
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(bytes.data(), bytes.data() + bytes.size(), number);
  bytes.remove_prefix(static_cast<std::size_t>(end - bytes.data()));
  if (error != std::errc() || number < 0 || number > largest || !bytes.starts_with(separator)) {
    refuse();
  }
  bytes.remove_prefix(1);
  return number;
}

std::string_view take_word(std::string_view& bytes) {
  const std::size_t size = bytes.find(' ');
  if (size == std::string_view::npos) refuse();
  return std::exchange(bytes, bytes.substr(size + 1)).substr(0, size);
}

Envelope::Envelope(std::string_view bytes)
    : due(take_number(bytes, ' ')),
      tag(take_word(bytes)),
      result_ttl(take_number(bytes, ' ')),
      max_attempts(take_number(bytes, ' ')),
      rule(take_field(bytes)),
      name(take_field(bytes)) {
  while (!bytes.empty()) arguments.push_back(take_field(bytes));
}

std::string Envelope::undated(std::string_view tag, const ExecutorOptions& settings,
                              std::string_view rule, const Job& job) {
  fmt::memory_buffer bytes;
  fmt::format_to(fmt::appender(bytes), FMT_COMPILE(" {} {} {} "), tag,
                 settings.result_ttl.length.count(), settings.max_attempts);
  put_field(bytes, rule);
  put_field(bytes, job.name);
  for (const std::string& argument : job.arguments) put_field(bytes, argument);
  return fmt::to_string(bytes);
}

}  // namespace redgrid::detail::tasks
