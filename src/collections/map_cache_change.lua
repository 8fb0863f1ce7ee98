--# include collections/map_cache_lib.lua

-- Changes entries that meet a condition.
-- KEYS: the cache's, and optionally a lock that must be free.
-- ARGV[1]: the publish command.
-- ARGV[2], the condition: any, absent, present, or equal to an expected value.
-- ARGV[3], the change: put, replace, remove, or limit, which keeps the value.
-- ARGV[4], the answer: the old value, a flag that says whether the condition was met, or one count
--   of those flags.
-- ARGV[5] and ARGV[6]: ttl and idle.
-- Then for each request: the key, the expected value if equal, the new value if there is one.
local cache, condition, change, answer = map_cache.open(KEYS, 1, ARGV[1]), ARGV[2], ARGV[3], ARGV[4]
local ttl, idle = tonumber(ARGV[5]), tonumber(ARGV[6])
local has_value = change == 'put' or change == 'replace'
local width = 1 + (condition == 'equal' and 1 or 0) + (has_value and 1 or 0)
local allowed = not KEYS[6] or redis.call('exists', KEYS[6]) == 0
map_cache.tidy(cache)

local answers, count = {}, 0
for i = 7, #ARGV, width do
  local old, met = map_cache.peek(cache, ARGV[i], answer ~= 'count'), nil
  if condition == 'equal' then
    met = old == ARGV[i + 1]
  else
    met = condition == 'any' or (old ~= false) == (condition == 'present')
  end
  met = met and allowed and old ~= nil
  if met and change == 'limit' then
    map_cache.store(cache, ARGV[i], old, ttl, idle)
  elseif met then
    map_cache[change](cache, ARGV[i], ARGV[i + width - 1], ttl, idle)
  end
  count = count + (met and 1 or 0)
  if old == nil then
    answers[#answers + 1] = {err = map_cache.foreign}
  elseif answer == 'old' then
    answers[#answers + 1] = old
  else
    answers[#answers + 1] = met and 1 or 0
  end
end
return answer == 'count' and count or answers
