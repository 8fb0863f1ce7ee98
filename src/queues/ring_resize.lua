-- Sets a ring buffer's capacity and drops what exceeds it. Returns 1, or 0 if it keeps the old.
-- KEYS: the list, the capacity. ARGV: the capacity, and whether to 'keep' or 'replace' one.
--# include queues/ring_add.lua
local old, length = read_capacity(KEYS[2]), redis.call('llen', KEYS[1])
if old and ARGV[2] == 'keep' then
  return 0
end
redis.call('set', KEYS[2], ARGV[1], 'keepttl')
if not old then
  inherit_expiry(KEYS[2], KEYS[1])
end
ring_trim(KEYS[1], length, tonumber(ARGV[1]))
return 1
