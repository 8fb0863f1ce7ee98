-- Returns the values of the keys ARGV in the map KEYS[1], and then the map's time to live.
local answers = {}
for i = 1, #ARGV do
  answers[i] = redis.call('hget', KEYS[1], ARGV[i])
end
answers[#ARGV + 1] = redis.call('pttl', KEYS[1])
return answers
