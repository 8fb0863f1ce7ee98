--# include collections/set_cache_lib.lua

-- Reads live members. KEYS[1]: the set.
-- ARGV: size; or all; or time_left and a member; or scan, a cursor and a count.
local cache, mode = set_cache.open(KEYS[1]), ARGV[1]
if mode == 'time_left' then
  local deadline = set_cache.deadline(cache, ARGV[2])
  return deadline and deadline < NEVER / 2 and deadline - cache.now
elseif mode == 'scan' then
  local page, members = redis.call('zscan', cache.key, ARGV[2], 'count', ARGV[3]), {}
  for i = 1, #page[2], 2 do
    if tonumber(page[2][i + 1]) > cache.now then
      members[#members + 1] = page[2][i]
    end
  end
  return {page[1], members}
end
local after_now = string.format('(%d', cache.now)
return redis.call(mode == 'size' and 'zcount' or 'zrangebyscore', cache.key, after_now, '+inf')
