-- Pops from the head of a queue. KEYS: the queue, the receipt. ARGV: the mode, the most to pop.
-- Returns the elements, or nil.
--# include executor/receipt.lua
return once(function()
  return redis.call('lpop', KEYS[1], ARGV[2])
end)
