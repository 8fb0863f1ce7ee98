#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace redgrid::chaos {

/// The steady clock, which all processes of a machine share.
using Time = std::chrono::microseconds;

inline Time now() {
  return std::chrono::duration_cast<Time>(std::chrono::steady_clock::now().time_since_epoch());
}

/// What an event says about its `object`.
enum class Kind {
  work,        ///< `value` steps of the workload succeeded.
  error,       ///< A step threw the `Errc` in `value`.
  stuck,       ///< A call or a process did not end as it should.
  hold,        ///< `id` believed that it had `value` of a lock's `limit` from `begin` to `end`.
  lease,       ///< The same for leased permits.
  permit,      ///< The same for plain permits.
  token,       ///< The fencing token `value` was current at some time from `begin` to `end`.
  grant,       ///< One of `value` permits per `limit` ms was granted between `begin` and `end`.
  attempt,     ///< The write `id` is about to be sent.
  ack,         ///< It succeeded. If `value` is 1, the replicas have it.
  refusal,     ///< It failed with an error that promises that nothing was written.
  sighting,    ///< Its effect was seen `value` times.
  delay,       ///< Its effect must not show until `limit` ms after `begin`.
  copies,      ///< At rest, `value` of a local cache's `limit` copies stayed stale.
  entry,       ///< An entry of `limit` ms that existed at `begin` was still there at `end`.
  total,       ///< What should add up to `limit` came to `value`.
  doubt,       ///< `value` may be missing from the total, or the element `id`, because a call
               ///< has no answer. The opposite `value` takes that back.
  gauge,       ///< At rest, `id` used `value` of a resource that may vary by `limit`.
  fault,       ///< The nemesis struck.
  lost_write,  ///< The failover from `begin` to `end` lost the command in `note`, which added
               ///< `value` to the key.
};

/// One line of a history.
struct Event {
  Kind kind{};
  std::string object{};
  std::string id{};
  Time begin = now();
  Time end = begin;
  std::int64_t value = 0;
  std::int64_t limit = 0;
  std::string note{};
};

/// Begins the names of the keys in which workloads keep count for the audit. They grow by design.
inline constexpr std::string_view tally_prefix = "tally:";

}  // namespace redgrid::chaos
