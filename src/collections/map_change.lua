-- Changes entries that meet a condition.
-- KEYS: the map, and optionally a lock that must be free.
-- ARGV[1], the condition: absent, present, or equal to an expected value.
-- ARGV[2], the change: set or del.
-- ARGV[3], the answer: the old value, or a flag that says whether the condition was met.
-- Then for each request: the key, the expected value if equal, the new value if set.
local map, condition, sets, wants_old = KEYS[1], ARGV[1], ARGV[2] == 'set', ARGV[3] == 'old'
local width = 1 + (condition == 'equal' and 1 or 0) + (sets and 1 or 0)
local allowed = not KEYS[2] or redis.call('exists', KEYS[2]) == 0

local answers, removed = {}, false
for i = 4, #ARGV, width do
  local old, met = (removed and redis.pcall or redis.call)('hget', map, ARGV[i]), nil
  -- While its slot migrates, a map that has been emptied is out of reach.
  old = type(old) ~= 'table' and old
  if condition == 'equal' then
    met = allowed and old == ARGV[i + 1]
  else
    met = allowed and (old ~= false) == (condition == 'present')
  end
  if met and sets then
    redis.call('hset', map, ARGV[i], ARGV[i + width - 1])
  elseif met then
    removed = redis.call('hdel', map, ARGV[i])
  end
  if wants_old then
    answers[#answers + 1] = old
  else
    answers[#answers + 1] = met and 1 or 0
  end
end
return answers
