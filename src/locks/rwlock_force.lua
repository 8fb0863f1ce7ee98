-- Frees a read-write lock whoever holds it, if it is in the given mode.
-- KEYS[1]: the lock. ARGV: the publish command, the channel, and read, write or any.
-- Returns 1 if it did.
local mode = redis.call('hget', KEYS[1], 'mode')
if not mode or ARGV[3] ~= 'any' and ARGV[3] ~= mode then
  return 0
end
redis.call('del', KEYS[1])
redis.pcall(ARGV[1], ARGV[2], mode == 'write' and '1' or '0')
return 1
