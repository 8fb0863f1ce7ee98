--# include collections/map_cache_lib.lua

-- Lists live entries, which restarts their idle times. KEYS: the cache's.
-- ARGV: entries, keys or values; or scan, a cursor and a count; or find and a value; or peek,
-- which lists entries and changes nothing.
local cache, mode = map_cache.open(KEYS, 1), ARGV[1]

local function live_part(stored)
  local words = {}
  for i = 1, #stored, 2 do
    local value, idle = map_cache.live(cache, stored[i], stored[i + 1])
    if value and (mode ~= 'find' or value == ARGV[2]) then
      map_cache.keep_awake(cache, stored[i], mode == 'peek' and 0 or idle)
      if mode ~= 'values' then
        words[#words + 1] = stored[i]
      end
      if mode ~= 'keys' then
        words[#words + 1] = value
      end
    end
  end
  return words
end

local function page(cursor, count)
  local found = redis.call('hscan', cache.hash, cursor, 'count', count)
  return {found[1], live_part(found[2])}
end

if mode == 'scan' then
  return page(ARGV[2], ARGV[3])
elseif mode == 'find' then
  local last = {'0'}
  repeat
    last = page(last[1], SLICE)
  until last[1] == '0' or #last[2] > 0
  return math.min(#last[2], 1)
end
return live_part(redis.call('hgetall', cache.hash))
