-- Frees a lock whoever holds it.
-- KEYS[1]: the lock. ARGV: the publish command and the channel. Returns 1 if it was held.
if redis.call('hlen', KEYS[1]) == 0 then
  return 0
end
redis.call('del', KEYS[1])
redis.pcall(ARGV[1], ARGV[2], '0')
return 1
