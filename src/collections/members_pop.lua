-- Pops from a set or a sorted set. KEYS: the set, the receipt.
-- ARGV: the mode, the command, the most to pop. Returns the command's list, or nil if it is empty.
--# include executor/receipt.lua
return (once(function()
  local popped = redis.call(ARGV[2], KEYS[1], ARGV[3])
  return #popped > 0 and popped
end))
