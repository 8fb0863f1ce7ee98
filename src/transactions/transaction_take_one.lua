-- The commonest step of transaction_take.lua, for less: one entry of a plain map.
-- ARGV[1] is take or take+. Then each step has:
--   OWNER LEASE KEY                        the receipt, the lock, the map
-- The answer of each is that of its entry.
--# include executor/step_runner.lua
local KEYS, ARGV, call = KEYS, ARGV, redis.call
--# include transactions/transaction_lock.lua

-- Nearly always, one command shows that all the locks are free, and one more has all the values.
local guards, entries, one_map = {}, {}, true
for i = 1, #KEYS / 3 do
  guards[2 * i - 1], guards[2 * i], entries[i] = KEYS[3 * i - 2], KEYS[3 * i - 1], ARGV[3 * i + 1]
  one_map = one_map and KEYS[3 * i] == KEYS[3]
end
local all_free, taken = call('exists', unpack(guards)) == 0, {}
local fetches = ARGV[1] == 'take+'
local values = fetches and one_map and redis.pcall('hmget', KEYS[3], unpack(entries))

local function visit(i)
  local lock = guards[2 * i]
  local clear = all_free and not taken[lock]
  taken[lock] = true
  local left = take(lock, guards[2 * i - 1], ARGV[3 * i - 1], ARGV[3 * i], clear)
  if left or not fetches then
    return left or false
  elseif values and not values.err then
    return values[i]
  end
  return call('hget', KEYS[3 * i], entries[i])
end

return run_steps(2, function(a)
  return a + 3, pcall(visit, (a + 1) / 3)
end)
