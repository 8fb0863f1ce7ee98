-- Sets the size bound. KEYS: the cache's. ARGV: replace or keep a bound, the size, the mode.
-- Returns whether it was set.
local uses, options = KEYS[4], KEYS[5]
local old = redis.call('hmget', options, 'max-size', 'mode')
if old[1] and ARGV[1] == 'keep' then
  return 0
end
redis.call('hset', options, 'max-size', ARGV[2], 'mode', ARGV[3])
-- Times and counts cannot be compared, and an unbounded cache keeps neither.
if ARGV[2] == '0' or ARGV[3] ~= (old[2] or 'LRU') then
  redis.call('unlink', uses)
end
return 1
