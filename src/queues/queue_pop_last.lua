-- As queue_pop.lua, from the tail.
--# include executor/receipt.lua
local elements, packed = once(function()
  return redis.call('rpop', KEYS[1], ARGV[2])
end)
return elements and not ARGV[3] and packed or elements
