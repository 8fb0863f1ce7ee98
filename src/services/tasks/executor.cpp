#include <algorithm>
#include <chrono>
#include <utility>

#include <redgrid/queues/reliable_queue_core.hpp>
#include <redgrid/services/executor_core.hpp>

#include "coordination/wait_loop.hpp"
#include "core/text.hpp"
#include "services/tasks/layout.hpp"
#include "services/tasks/rule.hpp"
#include "services/tasks/task_add.lua.hpp"
#include "services/tasks/task_manage.lua.hpp"
#include "services/tasks/task_send.lua.hpp"
#include "services/tasks/task_survey.lua.hpp"

namespace redgrid::detail::tasks {
namespace {

constexpr Command send_fresh{.script = &lua::task_send,
                             .effect = Effect::receipted,
                             .merge = Merge::same_keys,
                             .takes_publish_verb = true,
                             .frame = add_sending_keys};
constexpr Command add_any{.script = &lua::task_add,
                          .effect = Effect::receipted,
                          .merge = Merge::same_keys,
                          .split = Split::element,
                          .takes_publish_verb = true,
                          .frame = add_keys};

template <const std::string_view& Word>
void add_keys_and(const Target& executor, CallBuilder& call) {
  add_keys(executor, call);
  call.shared(Word);
}

template <const std::string_view& Action>
constexpr Command change{.script = &lua::task_manage,
                         .effect = Effect::receipted,
                         .takes_publish_verb = true,
                         .frame = add_keys_and<Action>};
template <const std::string_view& Question>
constexpr Command question{
    .script = &lua::task_survey, .effect = Effect::master_read, .frame = add_keys_and<Question>};

namespace word {
constexpr std::string_view cancel = "cancel", revive = "revive", discard = "discard",
                           shut_down = "shut_down", dead_ids = "dead_ids", time = "time",
                           is_shut_down = "is_shut_down", is_terminated = "is_terminated",
                           schedule_ids = "schedule_ids";
}

CallBuilder begin_add(const Scope& scope, std::string_view id, std::string_view undated,
                      Start start) {
  CallBuilder call(scope, add_any);
  call.arg(id).arg(undated);
  if (const auto* delay = std::get_if<Delay>(&start)) {
    call.arg("in").arg(delay->length.count());
  } else {
    const auto time = std::get<std::chrono::system_clock::time_point>(start).time_since_epoch();
    call.arg("at").arg(std::max(0ms, std::chrono::ceil<Milliseconds>(time)).count());
  }
  return call;
}

Task<bool> add_schedule(Flow& flow, const std::string& id, const std::string& undated,
                        const Rule& rule, Start start) {
  const Scope& scope = flow.scope();
  if (const auto* cron = std::get_if<CronSchedule>(&rule)) {
    const PendingCall clock = CallBuilder(scope, server_time).build();
    const Reply& now = co_await flow.send(clock);
    const auto first = next_due(rule, 0ms, Milliseconds(now.integer()));
    if (!first) {
      throw scope.error(Errc::invalid_argument, "all times of the cron expression " +
                                                    in_quotes(cron->expression()) + " are past");
    }
    start = std::chrono::system_clock::time_point(*first);
  }
  const PendingCall call = begin_add(scope, id, undated, start).arg("0").arg("periodic").build();
  const Reply& reply = co_await flow.send(call);
  co_return reply.integer() == 1;
}

Task<bool> outlast_tasks(Flow& flow, Instant deadline) {
  auto look = [&flow]() -> Task<Attempt> {
    const PendingCall call = CallBuilder(flow.scope(), is_terminated).build();
    const Reply& reply = co_await flow.send(call);
    co_return reply.integer() == 1 ? Attempt::done() : Attempt::refused(50ms);
  };
  WaitLoop loop(flow, deadline);
  co_return co_await loop.run(look);
}

}  // namespace

constexpr Command cancel = change<word::cancel>;
constexpr Command revive = change<word::revive>;
constexpr Command discard = change<word::discard>;
constexpr Command shut_down = change<word::shut_down>;
constexpr Command dead_ids = question<word::dead_ids>;
constexpr Command is_shut_down = question<word::is_shut_down>;
constexpr Command is_terminated = question<word::is_terminated>;
constexpr Command schedule_ids = question<word::schedule_ids>;
constexpr Command server_time = question<word::time>;

ExecutorOptions resolve(const Scope& scope, ExecutorOptions options) {
  if (options.result_ttl.length <= 0ms) {
    throw scope.error(Errc::invalid_argument, "result_ttl must be positive");
  }
  options.codec = options.codec.value_or(engine_of(scope).config.codec);
  return options;
}

Submission submit(const Scope& scope, const ExecutorOptions& settings, const Job& job,
                  const TaskOptions& options, Start start) {
  std::string undated = Envelope::undated(engine_of(scope).unique_id(), settings, "", job);
  const bool fresh = options.id.empty();
  const auto* delay = std::get_if<Delay>(&start);
  if (fresh && options.priority == 0 && delay != nullptr && delay->length == 0ms) {
    CallBuilder call(scope, send_fresh);
    std::string id =
        reliable::append_record(call, scope, undated.insert(0, 1, '0'), settings.max_attempts);
    return {std::move(id), true, call.build()};
  }
  std::string id = fresh ? reliable::new_id(scope) : options.id;
  CallBuilder call = begin_add(scope, id, undated, start);
  call.arg(std::int64_t{options.priority}).arg(std::int64_t{settings.max_attempts});
  return {std::move(id), fresh, call.build()};
}

Pending<bool> schedule(const Scope& scope, const ExecutorOptions& settings, std::string_view id,
                       const Job& job, Rule rule, Delay first) {
  if (id.empty()) throw scope.error(Errc::invalid_argument, "a periodic task needs an id");
  const auto* rate = std::get_if<FixedRate>(&rule);
  const auto* delay = std::get_if<FixedDelay>(&rule);
  if ((rate != nullptr && rate->period <= 0ms) || (delay != nullptr && delay->pause <= 0ms)) {
    throw scope.error(Errc::invalid_argument, "the time between runs must be positive");
  }
  std::string undated =
      Envelope::undated(engine_of(scope).unique_id(), settings, write_rule(rule), job);
  return make_flow<bool>(
      scope, {},
      [id = std::string(id), undated = std::move(undated), rule = std::move(rule),
       first](Flow& flow) { return add_schedule(flow, id, undated, rule, first); });
}

Pending<bool> await_termination(const Scope& scope, Duration wait, std::stop_token stop) {
  return make_flow<bool>(scope, std::move(stop), [deadline = deadline_after(wait)](Flow& flow) {
    return outlast_tasks(flow, deadline);
  });
}

}  // namespace redgrid::detail::tasks
