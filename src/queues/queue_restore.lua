-- Puts popped elements back where they were in a queue.
-- KEYS: the queue, the receipt. ARGV: the mode, lpush or rpush, then the elements, the last first.
--# include executor/receipt.lua
return once(function()
  -- A full server refuses only a script's first write, and only if that can grow the data.
  redis.call('del', KEYS[2])
  return redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))
end)
