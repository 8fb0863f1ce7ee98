--# include collections/set_cache_lib.lua

-- One slice of a sweep: see sweeper.hpp. KEYS[1]: the set. ARGV: the publish command, the channel.
local cache = set_cache.open(KEYS[1], ARGV[1], ARGV[2])
local expired = due_members(cache.key, cache.now, SLICE)
for _, member in ipairs(expired) do
  redis.call(cache.publish, cache.channel, blob(member))
end
if #expired > 0 then
  redis.call('zremrangebyrank', cache.key, 0, #expired - 1)
end
local wait = time_to_first(cache.key, cache.now)
return wait < math.huge and wait
