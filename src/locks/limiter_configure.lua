-- Sets a rate limiter's rate.
-- KEYS: the settings, then the permits left and the log, overall and of this client.
-- ARGV: rate, interval, type, keep-alive, and replace or keep what is set. Returns 1 if it was set.
--# include locks/limiter_setup.lua
local stored = redis.call('hmget', KEYS[1], 'type', 'keepAliveTime')
if stored[1] and ARGV[5] == 'keep' then
  return 0
end
store_settings(1)
-- An expiry that came from the old keep-alive goes with it.
if ARGV[4] == '0' and (tonumber(stored[2]) or 0) > 0 then
  redis.call('persist', KEYS[1])
end
redis.call('unlink', KEYS[2], KEYS[3], KEYS[4], KEYS[5])
return 1
