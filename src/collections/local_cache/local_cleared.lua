-- Counts one more cache as cleared, in the semaphore KEYS[1], if a Java peer still waits on it.
-- ARGV: the publish verb and the semaphore's channel.
if redis.call('exists', KEYS[1]) == 1 then
  redis.pcall(ARGV[1], ARGV[2], redis.call('incr', KEYS[1]))
end
