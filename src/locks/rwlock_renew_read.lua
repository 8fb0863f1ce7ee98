-- Checks that read holds are still there, and makes each last at least its lease.
-- KEYS: a lock and a hold key for each. ARGV: an owner and a lease for each; 0 only checks.
-- Returns 1 or 0 for each.
local answers = {}
for i = 1, #KEYS, 2 do
  local lock, hold_key = KEYS[i], KEYS[i + 1]
  local left = redis.call('pttl', hold_key)
  local held = left > 0 and redis.pcall('hexists', lock, ARGV[i]) == 1
  if held then
    local lease = math.max(left, tonumber(ARGV[i + 1]))
    redis.call('pexpire', hold_key, string.format('%d', lease))
    -- Even a check does this, because a Java reader's renewal may have shortened the lock's life.
    if redis.call('pttl', lock) < lease then
      redis.call('pexpire', lock, string.format('%d', lease))
    end
  end
  answers[#answers + 1] = held and 1 or 0
end
return answers
