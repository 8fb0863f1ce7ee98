-- Fetches and locks entries for transactions. Every step may be repeated. Each has its keys:
--   fetch OBJECT COUNT KEY...              the object's
--   take OWNER LEASE OBJECT COUNT KEY...   the receipt, the object's, a lock for each KEY
--   take+ ...                              as take, and fetches too
-- The answer has a value or nil for each entry. A lock that is another's ends it early, with that
-- lock's time to live or -1. No lock is granted to a transaction that has left a receipt.
--# include transactions/transaction_steps.lua
--# include transactions/transaction_lock.lua
local publish = nil
--# include transactions/transaction_stores.lua

-- The entries' keys follow ARGV[before], and their locks end at KEYS[k].
local function visit(object, before, count, fetches, receipt, owner, lease)
  local answer = { false }
  for i = 1, count do
    local left = receipt and take(KEYS[k - count + i], receipt, owner, lease)
    if left then
      answer[i] = left
      break
    end
    answer[i] = fetches and object.get(ARGV[before + i])
  end
  return answer
end

return run_steps(1, function(first)
  local verb, receipt, owner, lease = ARGV[first], nil, nil, nil
  a = first
  if verb ~= 'fetch' then
    receipt, owner, lease = KEYS[k + 1], ARGV[a + 1], ARGV[a + 2]
    k, a = k + 1, a + 2
  end
  local object = next_object()
  local count = ARGV[a + 1] + 0
  if receipt then
    k = k + count
  end
  return a + count + 2, pcall(visit, object, a + 1, count, verb ~= 'take', receipt, owner, lease)
end)
