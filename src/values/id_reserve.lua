-- Reserves as many blocks of ids as it takes to meet a demand.
-- KEYS: the next id, and the size of a block. ARGV[1]: the demand.
-- Returns the first id and the one after the last, as text: Lua would round large numbers.
redis.call('setnx', KEYS[1], '1')
redis.call('setnx', KEYS[2], '5000')
local first, size = redis.call('get', KEYS[1]), redis.call('get', KEYS[2])
if not size:find('^[1-9]%d*$') then
  return redis.error_reply('NOTCONFIGURED the stored allocation size is not a positive integer')
end
for _ = 1, math.ceil(ARGV[1] / size) do
  redis.call('incrby', KEYS[1], size)
end
return {first, redis.call('get', KEYS[1])}
