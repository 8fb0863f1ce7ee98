-- Removes keys with their values, and returns how many were there.
-- KEYS: the index, then the values of each key. ARGV: the keys.
local removed, seen = 0, {}
for i, key in ipairs(ARGV) do
  if not seen[key] then
    seen[key] = true
    redis.call('unlink', KEYS[i + 1])
    removed = removed + redis.call('hdel', KEYS[1], key)
  end
end
return removed
