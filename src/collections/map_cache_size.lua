--# include collections/map_cache_lib.lua

-- Counts the live entries. KEYS: the cache's.
local cache = map_cache.open(KEYS, 1)
local timed_out = redis.call('zcount', cache.timeouts, '-inf', cache.now)
local idled_out = redis.call('zcount', cache.idles, '-inf', cache.now)
local size = redis.call('hlen', cache.hash) - timed_out - idled_out

-- An entry that is past both of its deadlines has been taken off twice.
local shorter, longer = cache.timeouts, cache.idles
if idled_out < timed_out then
  shorter, longer = longer, shorter
end
local count = math.min(timed_out, idled_out)
for first = 0, count - 1, SLICE do
  local keys = redis.call('zrange', shorter, first, math.min(first + SLICE, count) - 1)
  for _, deadline in ipairs(redis.call('zmscore', longer, unpack(keys))) do
    if deadline and tonumber(deadline) <= cache.now then
      size = size + 1
    end
  end
end
return math.max(size, 0)
