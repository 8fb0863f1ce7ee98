-- Changes the entries of a local cached map that meet a condition, and tells the caches.
-- KEYS: the map, optionally a lock that must be free, and the update log if it is kept.
-- ARGV[1..3]: the publish verb, the channel and the message.
-- ARGV[4]: for the log, 8 unique bytes and each key's 16-byte hash; else empty.
-- ARGV[5], the condition: any, absent, present, or equal to an expected value.
-- ARGV[6], the change: set, del, hincrby or hincrbyfloat.
-- ARGV[7], the answer: the last entry's old or new value, or else the number of changes.
-- Then for each entry: the key, the expected value if equal, the operand unless del.
--# include collections/local_cache/local_announce.lua
local map, logged, condition, change, answer = KEYS[1], ARGV[4], ARGV[5], ARGV[6], ARGV[7]
local log = logged ~= '' and KEYS[#KEYS]
local lock = KEYS[2] ~= log and KEYS[2]
local width = 1 + (condition == 'equal' and 1 or 0) + (change == 'del' and 0 or 1)
if lock and redis.call('exists', lock) == 1 then
  return 0
end

local changes, old = 0, false
for i = 8, #ARGV, width do
  if condition ~= 'any' or answer == 'old' then
    old = (changes > 0 and redis.pcall or redis.call)('hget', map, ARGV[i])
    -- While its slot migrates, a map that has been emptied is out of reach.
    old = type(old) ~= 'table' and old
  end
  if condition == 'any' or condition == (old and 'present' or 'absent') or
      (condition == 'equal' and old == ARGV[i + 1]) then
    if changes == 0 and not may_announce(ARGV[1], ARGV[2]) then
      return not_allowed
    end
    changes = changes + 1
    if change == 'del' then
      redis.call('hdel', map, ARGV[i])
    else
      redis.call(change == 'set' and 'hset' or change, map, ARGV[i], ARGV[i + width - 1])
    end
  end
end

if changes > 0 then
  announce(ARGV[1], ARGV[2], ARGV[3], log, logged)
end

if answer == 'new' then
  -- As text, because Lua would round a large sum.
  return redis.call('hget', map, ARGV[8])
elseif answer == 'old' then
  return old
end
return changes
