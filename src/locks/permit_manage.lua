-- Looks at or adjusts a semaphore of leased permits, after taking back those that have expired.
-- KEYS: the count and the leases. ARGV: the publish command, the channel, and one of:
--   count            returns the free and the held permits
--   total PERMITS    makes these add up to PERMITS
--   left ID          returns the rest of a lease, or nil
--   lease ID LENGTH  starts a lease anew; returns 1, or 0 if the permit is not held
--# include locks/permit_ledger.lua
local action, answer = ARGV[3], false
if action == 'count' then
  answer = { free, redis.call('zcard', leases) }
elseif action == 'total' then
  free = ARGV[4] - redis.call('zcard', leases)
  redis.call('incrby', KEYS[1], '0')
else
  local ends = redis.call('zscore', leases, ARGV[4])
  if action == 'left' then
    answer = ends and ends - now
  elseif ends then
    redis.call('zadd', leases, now + ARGV[5], ARGV[4])
    -- Waiters sleep until the first lease ends, which may now be sooner.
    announce(ARGV[1], ARGV[2], 1)
    answer = 1
  else
    answer = 0
  end
end
close(ARGV[1], ARGV[2])
return answer
