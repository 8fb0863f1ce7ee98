-- Removes the first element that equals ARGV[2], or without that all. Returns whether it did.
--# include queues/priority/priority_lock.lua
return (once_unlocked(function()
  return ARGV[2] and redis.call('lrem', KEYS[1], 1, ARGV[2]) or redis.call('unlink', KEYS[1])
end))
