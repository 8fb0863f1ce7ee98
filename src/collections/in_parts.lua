-- Calls a command on a key with words[first] and all that follow, a part at a time, because unpack
-- cannot take many. Returns the sum of the answers.
local function in_parts(command, key, words, first)
  local sum = 0
  for i = first, #words, 1000 do
    sum = sum + redis.call(command, key, unpack(words, i, math.min(i + 999, #words)))
  end
  return sum
end
