-- Puts popped elements back at the head of a bounded queue, and takes their room again. If it has
-- been filled meanwhile, the counter goes below zero.
-- KEYS: the list, the counter, the receipt. ARGV: the mode, then the elements, the last first.
--# include executor/receipt.lua
--# include queues/capacity.lua
return once(function()
  local counted = read_capacity(KEYS[2])
  redis.call('del', KEYS[3]) -- for a full server, as in queue_restore.lua
  local length = push_words('lpush', KEYS[1], KEYS[2], ARGV, 2, #ARGV)
  if counted then
    redis.call('decrby', KEYS[2], #ARGV - 1)
  end
  return length
end)
