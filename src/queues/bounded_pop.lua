-- Pops from the head of a bounded queue. KEYS: the list, the counter, the receipt.
-- ARGV: the mode, the publish command, the most to pop, the channel, and 'list' if the answer is
-- for one caller. Answers as queue_pop.lua does.
--# include executor/receipt.lua
--# include queues/bounded_release.lua
local elements, packed = once(function()
  local popped
  releasing(ARGV[2], ARGV[4], function()
    popped = redis.call('lpop', KEYS[1], ARGV[3])
    return popped and #popped or 0
  end)
  return popped
end)
return elements and not ARGV[5] and packed or elements
