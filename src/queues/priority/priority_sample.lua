-- Reads evenly spaced elements of a stretch of a list, both of its ends among them.
-- KEYS: the list. ARGV: the first and last index, which may lie beyond the list's ends.
-- Returns the list's length, then each sample's index and element.
local most = 32
local length = redis.call('llen', KEYS[1])
local last = math.min(tonumber(ARGV[2]), length - 1)
local first = math.max(0, math.min(tonumber(ARGV[1]), last))
local count = math.min(most, last - first + 1)
local answer = {length}
for i = 1, count do
  local index = first + math.floor((i - 1) * (last - first) / math.max(1, count - 1))
  answer[2 * i], answer[2 * i + 1] = index, redis.call('lindex', KEYS[1], index)
end
return answer
