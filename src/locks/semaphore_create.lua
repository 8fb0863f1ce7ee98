-- Creates a semaphore unless it exists. Returns 1 if it did.
-- KEYS[1]: the semaphore. ARGV: the publish command, the channel, the count, and options for SET.
--# include locks/semaphore_count.lua
if not redis.call('set', KEYS[1], ARGV[3], 'nx', unpack(ARGV, 4)) then
  read_count()
  return 0
end
announce(ARGV[1], ARGV[2], tonumber(ARGV[3]))
return 1
