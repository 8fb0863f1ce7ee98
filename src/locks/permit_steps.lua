-- Takes and frees guards' permits of one semaphore. Every step may be repeated.
-- KEYS: the count, the leases, the tombstones. ARGV: the publish command, the channel, and steps:
--   take STEM PERMITS LEASE
--   free STEM PERMITS -
--   bury STEM PERMITS -      as free; a late take is then refused
-- Each answers as share.hpp describes.
--# include locks/permit_ledger.lua
--# include locks/permit_member.lua
--# include locks/tombstones.lua
local granted, refused = false, false
-- By lease, as text: Redis is slow to format a number.
local ends = {}

local function take(stem, permits, lease)
  if redis.call('zscore', leases, member(stem, 1)) then
    return true
  elseif permits > free or buried(stem) then
    refused = true
    return false
  end
  ends[lease] = ends[lease] or string.format('%d', now + lease)
  for number = 1, permits do
    redis.call('zadd', leases, ends[lease], member(stem, number))
  end
  free, granted = free - permits, true
  return true
end

local function give_back(stem, permits)
  local before = free
  for number = 1, permits do
    free = free + redis.call('zrem', leases, member(stem, number))
  end
  return free - before == permits
end

local answers = {}
for a = 3, #ARGV, 4 do
  local step, stem, permits, done = ARGV[a], ARGV[a + 1], tonumber(ARGV[a + 2]), nil
  if step == 'take' then
    done = take(stem, permits, ARGV[a + 3])
  else
    done = give_back(stem, permits)
  end
  if step == 'bury' then
    bury(stem)
  end
  answers[#answers + 1] = { done and 1 or 0, 0, 0 }
end
local told = close(ARGV[1], ARGV[2])

local life = granted and redis.call('pttl', KEYS[1]) or -1
if life >= 0 then
  redis.call('pexpire', leases, string.format('%d', life))
end
local next_end = refused and redis.call('zrange', leases, 0, 0, 'withscores')[2]
local pause = next_end and math.min(next_end - now, 2 ^ 31) or -1
for _, answer in ipairs(answers) do
  answer[2], answer[3], answer[4] = free, pause, told
end
return answers
