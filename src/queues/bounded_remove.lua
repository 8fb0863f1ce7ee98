-- Removes an element of a bounded queue, or all. Returns how many.
-- KEYS: the list, the counter. ARGV: the publish command, the channel, and the element if one.
--# include queues/bounded_release.lua
return releasing(ARGV[1], ARGV[2], function()
  if ARGV[3] then
    return redis.call('lrem', KEYS[1], 1, ARGV[3])
  end
  local length = redis.call('llen', KEYS[1])
  redis.call('unlink', KEYS[1])
  return length
end)
