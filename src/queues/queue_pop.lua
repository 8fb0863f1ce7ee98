-- Pops from the head of a queue. KEYS: the queue, the receipt.
-- ARGV: the mode, the most to pop, and 'list' if the answer is for one caller.
-- Returns the elements, or nil. For several callers they stay packed, which is quicker.
--# include executor/receipt.lua
local elements, packed = once(function()
  return redis.call('lpop', KEYS[1], ARGV[2])
end)
return elements and not ARGV[3] and packed or elements
