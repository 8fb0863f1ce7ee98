#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <redgrid/services/executor_core.hpp>

#include "executor/call.hpp"
#include "executor/subscriber.hpp"

/// Where and how an executor is stored. `task_lib.lua` is the server's side of it.
namespace redgrid::detail::tasks {

/// A frame for the queue's eight keys, the results, their expiries, their watchers, the schedules
/// and the shutdown mark.
void add_keys(const Target& executor, CallBuilder& call);
/// The frames of `task_send.lua` and `task_finish.lua`.
void add_sending_keys(const Target& executor, CallBuilder& call);
void add_finishing_keys(const Target& executor, CallBuilder& call);

/// Where this client hears of the results that it waits for.
Channel results_channel(const Target& executor);
/// Where workers hear the tags of tasks that were cancelled after they had received them.
Channel cancellations_channel(const Target& executor);

/// The first byte of a stored outcome. A value or a cause follows.
enum class Ending : char {
  value = 'v',
  failed = 'e',
  undecodable = 'd',
  cancelled = 'c',
  unknown = 'n',
};

/// A task as the queue holds it: `due tag ttl attempts ` and then `length:bytes` for the rule, the
/// name and each argument.
struct Envelope {
  /// Throws `Errc::decode_failed` if the bytes are no envelope.
  explicit Envelope(std::string_view bytes);

  /// All but the due time, which goes in front.
  static std::string undated(std::string_view tag, const ExecutorOptions& settings,
                             std::string_view rule, const Job& job);

  /// The id of the client that submitted it.
  [[nodiscard]] std::string_view submitter() const { return tag.substr(0, tag.find(':')); }

  /// Since the epoch, by the server's clock. Zero is at once.
  Milliseconds due{};
  /// Tells it from an earlier or later task with the same id.
  std::string_view tag;
  Milliseconds result_ttl{};
  std::int64_t max_attempts = 0;
  /// Empty unless the task is periodic.
  std::string_view rule;
  std::string_view name;
  std::vector<std::string_view> arguments;
};

/// Takes a number that is not negative and the `separator` after it from the front of `bytes`.
std::int64_t take_number(std::string_view& bytes, char separator);
/// Takes what comes before the next space.
std::string_view take_word(std::string_view& bytes);

}  // namespace redgrid::detail::tasks
