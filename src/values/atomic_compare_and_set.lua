-- Sets a number that is as expected. An absent one is zero.
-- KEYS[1]: the number. ARGV: compare by text or by value, the expected number, the new one.
-- Returns 1 if it was as expected, else 0.
local stored, expected = redis.call('get', KEYS[1]) or '0', ARGV[2]
if ARGV[1] == 'value' then
  stored, expected = tonumber(stored), tonumber(expected)
end
if stored ~= expected then
  return 0
end
redis.call('set', KEYS[1], ARGV[3])
return 1
