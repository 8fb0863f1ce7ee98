-- Returns the index of the highest set bit of KEYS[1] plus one, or 0.
local low, high = 0, redis.call('strlen', KEYS[1]) - 1
while low < high do
  local middle = math.ceil((low + high) / 2)
  if redis.call('bitcount', KEYS[1], middle, high) > 0 then
    low = middle
  else
    high = middle - 1
  end
end
for index = low * 8 + 7, low * 8, -1 do
  if redis.call('getbit', KEYS[1], index) == 1 then
    return index + 1
  end
end
return 0
