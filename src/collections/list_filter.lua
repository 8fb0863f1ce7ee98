-- Removes elements of the list KEYS[1], and returns how many.
-- ARGV: 'remove' or 'retain', then the values to do that with.
--# include collections/in_parts.lua
--# include collections/sift.lua
local all = redis.call('lrange', KEYS[1], 0, -1)
local among, others = sift(all, 2)
local kept = ARGV[1] == 'retain' and among or others
if #kept < #all then
  -- The old elements go last, so that the list keeps its expiry.
  in_parts('rpush', KEYS[1], kept, 1)
  redis.call('ltrim', KEYS[1], #all, -1)
end
return #all - #kept
