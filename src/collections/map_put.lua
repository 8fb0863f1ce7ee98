-- Sets values and returns the old ones, as if one put had followed another.
-- KEYS[1]: the map. ARGV: a key and a value for each put.
local map = KEYS[1]
if #ARGV == 2 then
  local old = redis.call('hget', map, ARGV[1])
  redis.call('hset', map, ARGV[1], ARGV[2])
  return {old}
end

local keys, count = {}, #ARGV / 2
for i = 1, count do
  keys[i] = ARGV[2 * i - 1]
end
local old, latest = redis.call('hmget', map, unpack(keys)), {}
redis.call('hset', map, unpack(ARGV))
for i = 1, count do
  local key = keys[i]
  old[i] = latest[key] or old[i]
  latest[key] = ARGV[2 * i]
end
return old
