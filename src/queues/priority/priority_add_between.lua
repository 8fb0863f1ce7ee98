-- Adds to a queue that a comparator orders. ARGV: the mode, four words for the gap, the elements.
-- Returns 1, or 0 if the gap has changed.
--# include queues/priority/priority_lock.lua
--# include queues/priority/priority_insert.lua
return (once_unlocked(function()
  return insert_between(KEYS[1], ARGV, 2, {unpack(ARGV, 6)}) and 1 or 0
end))
