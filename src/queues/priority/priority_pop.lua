-- Like queue_pop.lua, for a priority queue.
--# include queues/priority/priority_lock.lua
local elements, packed = once_unlocked(function()
  return redis.call('lpop', KEYS[1], ARGV[2])
end)
return elements and not elements.err and not ARGV[3] and packed or elements
