-- Moves a queue's last element to the head of another.
-- KEYS: the source, the destination, the receipt. ARGV: the mode. Returns the element, or nil.
--# include executor/receipt.lua
return once(function()
  return redis.call('lmove', KEYS[1], KEYS[2], 'right', 'left')
end)
