-- Inserts into the list KEYS[1]. ARGV: the index, then the elements.
-- The shorter side comes off and goes back on, so the list never vanishes, and keeps its expiry.
--# include collections/in_parts.lua
local list, index = KEYS[1], tonumber(ARGV[1])
local after = redis.call('llen', list) - index
if after < 0 then
  return redis.error_reply('BADARG index ' .. ARGV[1] .. ' is past the end of the list')
end

local at_head = index < after
local moved = math.min(index, after)
local popped = moved > 0 and redis.call(at_head and 'lpop' or 'rpop', list, moved) or {}
local words = {}
for i = 2, #ARGV do
  words[i - 1] = ARGV[at_head and #ARGV + 2 - i or i]
end
for i = #popped, 1, -1 do
  words[#words + 1] = popped[i]
end
in_parts(at_head and 'lpush' or 'rpush', list, words, 1)
