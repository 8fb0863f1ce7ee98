-- Moves an element from a bounded queue to a list that may be bounded too.
-- KEYS: the source, its counter, the destination, its counter, the receipt.
-- ARGV: the mode, the publish command, the channel, the end to leave and the end to join.
-- Returns the element, nil if there is none, or 0 if the destination is full.
--# include executor/receipt.lua
--# include queues/bounded_release.lua
local function move()
  return redis.call('lmove', KEYS[1], KEYS[3], ARGV[4], ARGV[5])
end

return once(function()
  if KEYS[1] == KEYS[3] then
    return move()
  end
  local room, element = read_capacity(KEYS[4]), nil
  if room and room <= 0 then
    return redis.call('llen', KEYS[1]) > 0 and 0
  end
  releasing(ARGV[2], ARGV[3], function()
    element = move()
    return element and 1 or 0
  end)
  if element and room then
    redis.call('decr', KEYS[4])
    inherit_expiry(KEYS[3], KEYS[4])
  end
  return element
end)
