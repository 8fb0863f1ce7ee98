-- Like queue_move.lua, for a priority queue. KEYS[4]: the destination.
--# include queues/priority/priority_lock.lua
return (once_unlocked(function()
  return redis.call('lmove', KEYS[1], KEYS[4], ARGV[2], ARGV[3])
end))
