-- Removes from the set KEYS[1] what is not in ARGV. Returns how many members that was.
--# include collections/in_parts.lua
--# include collections/sift.lua
local _, unwanted = sift(redis.call('smembers', KEYS[1]), 1)
return in_parts('srem', KEYS[1], unwanted, 1)
