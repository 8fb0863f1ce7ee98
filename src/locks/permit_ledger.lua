-- Opens a semaphore of leased permits: KEYS[1] counts the free ones, and KEYS[2] has the others,
-- scored by the end of their lease. `free` includes those that have just expired. A script changes
-- it as it likes, and ends with `close`, which returns what `announce` does.
--# include locks/server_time.lua
--# include locks/semaphore_count.lua
local leases, now, stored = KEYS[2], server_time(), read_count()
local free = stored + redis.call('zremrangebyscore', leases, '-inf', now)

local function close(publish, channel)
  shift_count(free - stored)
  local told = free > stored and announce(publish, channel, free) or nil
  stored = free
  return told
end
