-- Pops from the head of a bounded queue. KEYS: the list, the counter, the receipt.
-- ARGV: the mode, the publish command, the channel, the most to pop. Returns the elements, or nil.
--# include executor/receipt.lua
--# include queues/bounded_release.lua
return once(function()
  local popped
  releasing(ARGV[2], ARGV[3], function()
    popped = redis.call('lpop', KEYS[1], ARGV[4])
    return popped and #popped or 0
  end)
  return popped
end)
