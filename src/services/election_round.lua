-- Says how a strategic election's round stands, after deciding it if it is open and a winner is
-- proposed. A round is named by the last token, so taking the seat ends it.
-- KEYS: the election, its counter, the nominee and the registry.
-- ARGV: the publish command, and for a proposal the round, the winner, its time to turn up and the
-- channel.
-- Returns {time to wait} while someone leads, {time to wait, nominee} if the round is decided, and
-- else {0, round, now, candidates}.
--# include services/election_clock.lua
--# include services/election_seats.lua
--# include services/candidate_records.lua
local nomination, registry = KEYS[3], KEYS[4]
local seats = read_seats(KEYS[1])
if #seats > 0 then
  return {time_to_vacancy(seats)}
end

local function life_left(node)
  local candidate = read_candidate(registry, node)
  return candidate and candidate.alive_until - now or 0
end

local round = redis.call('get', KEYS[2]) or '0'
local decided, nominee = string.match(redis.call('get', nomination) or '', '^(%d+) (.*)$')
if decided ~= round or life_left(nominee) <= 0 then
  nominee = ARGV[2] == round and life_left(ARGV[3]) > 0 and ARGV[3]
  if nominee then
    redis.call('set', nomination, round .. ' ' .. nominee, 'px', ARGV[4])
    redis.pcall(ARGV[1], ARGV[5], '0')
  end
end
if nominee then
  return {math.min(life_left(nominee), redis.call('pttl', nomination) + 1), nominee}
end

local candidates, forgotten = read_candidates(registry)
for _, node in ipairs(forgotten) do
  redis.call('hdel', registry, node)
end
return {0, round, now, candidates}
