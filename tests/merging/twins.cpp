#include "merging/twins.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <redgrid/detail/cork.hpp>
#include <redgrid/metrics.hpp>

namespace redgrid::test {
namespace {

constexpr std::array way_names{"alone", "async", "pipelined", "atomic"};

const char* name_of(Way way) { return way_names.at(static_cast<std::size_t>(way)); }

// A script, because its key takes it to the master that has the objects.
const Script count_commands(
    "return tonumber(redis.call('info', 'stats'):match('total_commands_processed:(%d+)'))");

const Script count_script_runs(R"(
local runs = 0
for calls in redis.call('info', 'commandstats'):gmatch('cmdstat_eval%a*:calls=(%d+)') do
  runs = runs + calls
end
return runs
)");

// Scores are mostly times, and so are left out.
const Script read_key(R"(
local key, kind = KEYS[1], redis.call('type', KEYS[1]).ok
local parts = kind == 'string' and {redis.call('get', key)}
  or kind == 'list' and redis.call('lrange', key, 0, -1)
  or kind == 'set' and redis.call('smembers', key)
  or kind == 'zset' and redis.call('zrange', key, 0, -1)
  or kind == 'hash' and redis.call('hkeys', key) or {}
for i = 1, kind == 'hash' and #parts or 0 do
  parts[i] = parts[i] .. '=' .. redis.call('hget', key, parts[i])
end
if kind ~= 'list' then
  table.sort(parts)
end
return kind .. (redis.call('pttl', key) >= 0 and ' expiring ' or ' ') ..
  (ARGV[1] == 'size' and #parts or table.concat(parts, ' '))
)");

bool has_part(const std::string& key, const std::vector<std::string>& parts) {
  return std::ranges::any_of(parts, [&](const std::string& part) { return key.contains(part); });
}

}  // namespace

Twins::Twins() : random_(static_cast<unsigned>(GTEST_FLAG_GET(random_seed))) {
  for (const Way way : {Way::alone, Way::async, Way::pipelined, Way::atomic}) {
    Config own = config;
    own.key_prefix += std::string(name_of(way)) + ':';
    own.timeout = 1min;
    own.lock_watchdog_timeout = 1h;
    Twin& twin = twins_.emplace_back(way, own.key_prefix, Client(own));
    if (way == Way::pipelined) twin.batch.emplace(twin.client);
    if (way == Way::atomic) twin.batch.emplace(twin.client, BatchMode::atomic);
  }
}

void Twins::play(const Names& names, const Scene& scene, const Moves& moves) {
  if (!std::ranges::all_of(moves, &Move::batchable)) without_batches();
  for (int round = 0; round < 6 && !HasFailure(); ++round) {
    reset(scene);
    Steps steps;
    for (std::size_t run = 0; run < 2 * moves.size() * names.size(); ++run) {
      const Move& move = moves[below(moves.size())];
      const std::string& name = names[below(names.size())];
      for (Step& step : run_of(move, name, 1 + below(6))) {
        step.roll.turn = steps.size();
        steps.push_back(std::move(step));
      }
    }
    compare(steps);
  }
  reset(scene);
  for (const Move& move : moves) {
    if (!HasFailure()) compare_merged(run_of(move, names[0], flood_size));
  }
}

void Twins::reset(const Scene& scene) {
  for (const std::string& stored : stored_keys()) client.command("UNLINK", stored);
  for_each_twin(scene);
}

void Twins::for_each_twin(const Scene& action) { std::ranges::for_each(twins_, action); }

void Twins::without_batches() {
  while (twins_.back().batch) twins_.pop_back();
}

Twins::Steps Twins::run_of(const Move& move, const std::string& name, std::size_t count) {
  const auto number = [this](std::size_t limit) { return static_cast<int>(below(limit)); };
  Steps steps;
  for (std::size_t turn = 0; turn < count; ++turn) {
    steps.push_back({&move, {name, number(6), number(3), number(3), number(1'000'000), turn}});
  }
  return steps;
}

void Twins::compare(const Steps& steps) { agreeing_records(steps); }

void Twins::compare_merged(const Steps& steps) {
  const std::vector<Record> records = agreeing_records(steps);
  SCOPED_TRACE(steps[0].move->text);
  // The client answers some calls itself, such as a second settling of one message.
  const std::size_t most = steps.size() * 2 / 3;
  EXPECT_GT(records[0].requests, most) << "lone calls merged";
  for (std::size_t i = 1; i < records.size(); ++i) {
    SCOPED_TRACE(name_of(twins_[i].way));
    EXPECT_LT(records[i].requests, most);
    // That is one request whatever it holds, so only the server can tell.
    if (twins_[i].way != Way::atomic) continue;
    if (records[i].script_runs > 0 && std::cmp_less(records[0].script_runs, records[0].requests)) {
      // Lone calls did without the script, so their commands are no yardstick.
      EXPECT_LT(records[i].script_runs, std::ssize(steps) / 2);
    } else {
      EXPECT_GT(records[0].server_commands - records[i].server_commands, std::ssize(steps) / 2);
    }
  }
}

void Twins::expect_errors(const std::vector<Errc>& codes) const {
  for (const Errc code : codes) {
    EXPECT_GT(std::ranges::count(errors_, code), 0) << make_error_code(code).message();
  }
}

Twins::Record Twins::perform(Twin& twin, const Steps& steps) {
  Record record{std::vector<std::string>(steps.size()), -server_commands(), -script_runs()};
  const std::uint64_t requests_before = metrics(twin.client).commands.requests;
  const auto noting_error = [&](std::size_t i, const auto& action) {
    try {
      action();
    } catch (const Error& error) {
      record.outcomes[i] = error.code().message();
      errors_.push_back(error.errc());
    }
  };

  if (twin.way == Way::alone) {
    for (std::size_t i = 0; i < steps.size(); ++i) {
      noting_error(i, [&] { record.outcomes[i] = steps[i].move->make(twin, steps[i].roll)(); });
    }
  } else {
    std::vector<Outcome> outcomes(steps.size());
    {
      const detail::Cork cork;
      for (std::size_t i = 0; i < steps.size(); ++i) {
        noting_error(i, [&] { outcomes[i] = steps[i].move->make(twin, steps[i].roll); });
      }
    }
    if (twin.batch) static_cast<void>(twin.batch->execute_async().result());
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (outcomes[i]) noting_error(i, [&] { record.outcomes[i] = outcomes[i](); });
    }
  }
  record.requests = metrics(twin.client).commands.requests - requests_before;
  record.script_runs += script_runs() - 1;  // less the one that began the count
  record.server_commands += server_commands();
  return record;
}

std::vector<Twins::Record> Twins::agreeing_records(const Steps& steps) {
  std::vector<Record> records;
  records.reserve(twins_.size());
  for (Twin& twin : twins_) records.push_back(perform(twin, steps));

  const Names keys = stored_keys();
  const std::string expected_data = stored_data(twins_[0], keys);
  for (std::size_t i = 1; i < twins_.size(); ++i) {
    SCOPED_TRACE(name_of(twins_[i].way));
    const auto [alone, merged] = std::ranges::mismatch(records[0].outcomes, records[i].outcomes);
    if (alone == records[0].outcomes.end()) {
      EXPECT_EQ(stored_data(twins_[i], keys), expected_data);
    } else {
      const Step& step = steps[static_cast<std::size_t>(alone - records[0].outcomes.begin())];
      ADD_FAILURE() << "call " << step.roll.turn << ", " << step.move->text << " on "
                    << step.roll.name << ", gave " << *merged << " but alone " << *alone;
    }
  }
  return records;
}

std::int64_t Twins::server_commands() const {
  return client.eval(count_commands, {"{t}"}, {}).integer();
}

std::int64_t Twins::script_runs() const {
  return client.eval(count_script_runs, {"{t}"}, {}).integer();
}

std::string Twins::stored_data(const Twin& twin, const Names& keys) const {
  std::string data;
  for (const std::string& stored : keys) {
    const std::size_t at = stored.find(twin.prefix);
    if (at == std::string::npos || has_part(stored, ignored)) continue;
    const char* detail = has_part(stored, sized_only) ? "size" : "all";
    data += std::string(stored).erase(at, twin.prefix.size()) + ": " +
            client.eval(read_key, {stored}, {detail}).text() + '\n';
  }
  return data;
}

}  // namespace redgrid::test
