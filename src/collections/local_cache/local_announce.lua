-- Tells the caches of a local cached map about a write.
--# include locks/server_time.lua

-- Ask before writing: scripts do not roll back, and an unheard change leaves the caches stale.
local function may_announce(publish, channel)
  if redis.acl_check_cmd then
    return redis.acl_check_cmd(publish, channel, '')
  end
  -- Redis 6.2 can only try. The real message would be untrue if the write then failed, so this
  -- one invalidates no keys: its type, 16 bytes for no sender and 4 for the count.
  return type(redis.pcall(publish, channel, '\1' .. string.rep('\0', 20))) == 'number'
end
local not_allowed = { err = "NOPERM this user may not publish on the map's channel" }

-- `log` is the update log if it is kept. `logged` is 8 unique bytes and each key's 16-byte hash.
local function announce(publish, channel, message, log, logged)
  redis.call(publish, channel, message)
  if log then
    local now = server_time()
    for i = 9, #logged, 16 do
      redis.call('zadd', log, now, logged:sub(i, i + 15) .. ':' .. logged:sub(1, 8))
    end
    -- Java trusts the log for ten minutes.
    redis.call('zremrangebyscore', log, '-inf', now - 11 * 60 * 1000)
  end
end
