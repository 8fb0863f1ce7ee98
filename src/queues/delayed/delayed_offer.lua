-- Schedules members. ARGV: the channel, then a delay in milliseconds and a member for each.
--# include queues/delayed/delayed_lib.lua
local now, earliest = server_time(), due_at(0)
local members, scored, scores, soonest = {}, {}, {}, math.huge
for i = 2, #ARGV, 2 do
  local delay = ARGV[i]
  if not scores[delay] then
    -- Part of this millisecond has passed, and must not count.
    local due = delay == '0' and now or now + 1 + delay
    scores[delay], soonest = string.format('%.0f', due), math.min(soonest, due)
  end
  members[i / 2], scored[i - 1], scored[i] = ARGV[i + 1], scores[delay], ARGV[i + 1]
end
redis.call('rpush', offered, unpack(members))
redis.call('zadd', schedule, unpack(scored))
announce(ARGV[1], soonest, earliest)
return 1
