-- Puts popped elements back at the head of a queue.
-- KEYS: the queue, the receipt. ARGV: the mode, then the elements, the last first.
--# include executor/receipt.lua
return once(function()
  -- A full server refuses only a script's first write, and only if that can grow the data.
  redis.call('del', KEYS[2])
  return redis.call('lpush', KEYS[1], unpack(ARGV, 2))
end)
