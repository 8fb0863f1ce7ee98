-- Remembers abandoned requests for five minutes, so that a late copy of one is refused.
-- The last key is a sorted set of their ids. It needs server_time.lua.
local tombstones = KEYS[#KEYS]
local any_buried = redis.call('exists', tombstones) == 1

local function buried(id)
  return any_buried and redis.call('zscore', tombstones, id)
end

local function bury(id)
  local time = server_time()
  redis.call('zremrangebyscore', tombstones, '-inf', time - 300000)
  redis.call('zadd', tombstones, time, id)
  redis.call('pexpire', tombstones, '300000')
  any_buried = true
end
