-- Moves an element from one queue to another. KEYS: the source, the destination, the receipt.
-- ARGV: the mode, the end to leave and the end to join. Returns the element, or nil.
--# include executor/receipt.lua
return once(function()
  return redis.call('lmove', KEYS[1], KEYS[2], ARGV[2], ARGV[3])
end)
