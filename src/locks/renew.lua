-- Checks that locks are still their owners', and makes each last at least its lease.
-- KEYS: the locks. ARGV: an owner and a lease for each; a lease of 0 only checks.
-- Returns 1 or 0 for each.
local answers = {}
for i, lock in ipairs(KEYS) do
  local held, lease = redis.pcall('hexists', lock, ARGV[2 * i - 1]) == 1, ARGV[2 * i]
  -- It writes even if the lock lasts long enough, or the WAIT that follows would cover nothing.
  if held and lease ~= '0' then
    local left = redis.call('pttl', lock)
    redis.call('pexpire', lock, left > tonumber(lease) and string.format('%d', left) or lease)
  end
  answers[i] = held and 1 or 0
end
return answers
