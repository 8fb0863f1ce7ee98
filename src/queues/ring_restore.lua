-- Puts popped elements back at the head of a ring buffer, except those that newer ones would have
-- displaced by now.
-- KEYS: the list, the capacity, the receipt. ARGV: the mode, then the elements, the last first.
--# include executor/receipt.lua
--# include queues/ring_add.lua
return once(function()
  local capacity = read_capacity(KEYS[2])
  redis.call('del', KEYS[3]) -- for a full server, as in queue_restore.lua
  local length = push_words('lpush', KEYS[1], KEYS[2], ARGV, 2, #ARGV)
  ring_trim(KEYS[1], length, capacity or length)
  return length
end)
