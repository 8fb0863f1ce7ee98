--# include collections/set_cache_lib.lua

-- Applies a function of the library to members. KEYS[1]: the set.
-- ARGV: the publish command, the channel, the function, the answer, the ttl, then the members.
-- The answer is a flag for each member, or one count of those flags.
local cache = set_cache.open(KEYS[1], ARGV[1], ARGV[2])
local apply, ttl = set_cache[ARGV[3]], tonumber(ARGV[5])

local flags, count = {}, 0
for i = 6, #ARGV do
  flags[i - 5] = apply(cache, ARGV[i], ttl) and 1 or 0
  count = count + flags[i - 5]
end
-- A bulk write sweeps in proportion, or a run of them would outpace the sweeper.
for _ = 1, ttl > 0 and 2 * count / SLICE or 0 do
  if not set_cache.reap(cache) then
    break
  end
end
return ARGV[4] == 'count' and count or flags
