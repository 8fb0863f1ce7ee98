-- Checks that guards still have all of their permits, and makes these last at least a lease.
-- KEYS: the leases of each guard's semaphore. ARGV: a stem, a number of permits and a lease for
-- each; a lease of 0 only checks. Returns 1 or 0 for each.
--# include locks/server_time.lua
--# include locks/permit_member.lua
local now = server_time()

local function renew(leases, stem, permits, lease)
  local ends = {}
  for number = 1, permits do
    ends[number] = tonumber(redis.pcall('zscore', leases, member(stem, number)))
    if not ends[number] or ends[number] <= now then
      return 0
    end
  end
  for number = 1, permits do
    if lease > 0 then
      redis.call('zadd', leases, math.max(ends[number], now + lease), member(stem, number))
    end
  end
  return 1
end

local answers = {}
for i, leases in ipairs(KEYS) do
  answers[i] = renew(leases, ARGV[3 * i - 2], tonumber(ARGV[3 * i - 1]), tonumber(ARGV[3 * i]))
end
return answers
