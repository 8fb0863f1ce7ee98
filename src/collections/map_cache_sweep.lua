--# include collections/map_cache_lib.lua

-- One slice of a sweep: see sweeper.hpp. KEYS: the cache's. ARGV[1]: the publish command.
local cache = map_cache.open(KEYS, 1, ARGV[1])
map_cache.reap(cache, SLICE)
map_cache.trim(cache, SLICE / 10)
if map_cache.tidy(cache, true) then
  return false
end
local wait =
  math.min(time_to_first(cache.timeouts, cache.now), time_to_first(cache.idles, cache.now))
if cache.max_size and redis.call('hlen', cache.hash) > cache.max_size then
  wait = 0
end
return wait < math.huge and wait
