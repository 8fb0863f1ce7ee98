-- Returns the number of shards in KEYS[1], after storing ARGV[1] if there is none.
local stored = redis.call('get', KEYS[1])
if not stored then
  redis.call('set', KEYS[1], ARGV[1])
end
return stored or ARGV[1]
