-- Removes keys with their values, and returns how many were there.
-- KEYS: the index, then the values of each key. ARGV: the keys.
local removed = 0
for i, key in ipairs(ARGV) do
  redis.call('unlink', KEYS[i + 1])
  removed = removed + redis.call('hdel', KEYS[1], key)
end
return removed
