-- Fetches and locks entries for transactions. Every step may be repeated. Each has its keys:
--   fetch OBJECT COUNT KEY...              the object's
--   take OWNER LEASE OBJECT COUNT KEY...   the receipt, the object's, a lock for each KEY
--   take+ ...                              as take, and fetches too
-- The answer has a value or nil for each entry. A lock that is another's ends it early, with that
-- lock's time to live or -1. No lock is granted to a transaction that has left a receipt.
--# include transactions/transaction_steps.lua
local publish = nil
--# include transactions/transaction_stores.lua

local function parse()
  local verb = next_arg()
  local step = { fetches = verb ~= 'take' }
  if verb ~= 'fetch' then
    step.receipt, step.locks = next_key(), {}
    step.owner = next_arg()
    step.lease = next_arg()
  end
  step.object = next_object(next_arg())
  for i = 1, tonumber(next_arg()) do
    step[i] = next_arg()
    if step.locks then
      step.locks[i] = next_key()
    end
  end
  return step
end

local function take(step, lock)
  if redis.call('exists', lock, step.receipt) > 0 then
    return redis.call('hexists', lock, step.owner) == 1
  end
  redis.call('hset', lock, step.owner, '1')
  redis.call('pexpire', lock, step.lease)
  return true
end

return each_step(parse, function(step)
  local answer = {}
  for i, key in ipairs(step) do
    if step.locks and not take(step, step.locks[i]) then
      local left = redis.call('pttl', step.locks[i])
      answer[i] = left == -1 and -1 or math.max(left, 1)
      break
    end
    answer[i] = step.fetches and step.object.get(key)
  end
  return answer
end)
