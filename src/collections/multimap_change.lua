-- Changes the values of one key, and keeps the key in the index for as long as it has any.
-- KEYS: the index, the values. ARGV: set or list, the step, the key, its hash, then values.
--   put      adds the values, and returns how many were added
--   replace  makes them the only ones, and returns the old ones
--   remove   removes one value, and returns 1 if it was there
--# include collections/in_parts.lua
--# include collections/multimap_values.lua
--# include collections/sift.lua
local index, values, step, key = KEYS[1], KEYS[2], ARGV[2], ARGV[3]

-- Scripts do not roll back, so a key of another type must show before the first write.
local listed, before = redis.call('hexists', index, key) == 1, count(values)
-- Values outlive an expired index by a moment, and must not come back with it.
if not listed and before > 0 then
  redis.call('unlink', values)
  before = 0
end

local answer
if step == 'remove' then
  answer = is_set and redis.call('srem', values, ARGV[5]) or redis.call('lrem', values, 1, ARGV[5])
  if answer == before then
    redis.call('hdel', index, key)
  end
  return answer
elseif step == 'replace' then
  answer = is_set and redis.call('smembers', values) or redis.call('lrange', values, 0, -1)
  if #ARGV == 4 then
    redis.call('unlink', values)
    redis.call('hdel', index, key)
    return answer
  end
end

local added = in_parts(is_set and 'sadd' or 'rpush', values, ARGV, 5)
-- The old ones go last: while its slot migrates, a key that was emptied cannot be written.
if step == 'replace' and is_set then
  local _, old = sift(answer, 5)
  in_parts('srem', values, old, 1)
elseif step == 'replace' then
  redis.call('ltrim', values, before, -1)
end
if #ARGV > 4 and (not listed or before == 0 or answer) then
  redis.call('hset', index, key, ARGV[4])
  -- New values expire with the rest, or nothing would ever delete them.
  local left = redis.call('pttl', index)
  if left >= 0 then
    redis.call('pexpire', values, left + 1)
  end
end
return answer or is_set and added or #ARGV - 4
