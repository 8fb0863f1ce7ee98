-- Adds to a queue in natural order. ARGV: the mode, the order, the elements. Returns 1.
-- A queue with a comparator names no order, and comes here only in a batch.
--# include queues/priority/priority_lock.lua
--# include queues/priority/priority_insert.lua
if ARGV[2] == '' then
  return redis.error_reply('BADARG a comparator runs in the client, so no batch can hold this add')
end
return (once_unlocked(function()
  return insert_naturally(KEYS[1], KEYS[3], ARGV[2], ARGV, 3) or 1
end))
