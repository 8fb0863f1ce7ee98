--# include collections/set_cache_lib.lua

-- One slice of a sweep: see sweeper.hpp. KEYS[1]: the set. ARGV: the publish command, the channel.
local cache = set_cache.open(KEYS[1], ARGV[1], ARGV[2])
set_cache.reap(cache)
local wait = time_to_first(cache.key, cache.now)
return wait < math.huge and wait
