-- Acknowledges tasks and stores their outcomes. KEYS: the queue's first four, the results, their
-- expiries, the watchers. ARGV: the verb, the results' lifetime, then for each task its outcome, its
-- submitter's client id and its ticket. A ticket that is no longer good is passed over.
--# include queues/reliable/reliable_claims.lua
--# include services/tasks/task_results.lua
local claims, arguments = open_claims(KEYS[3], KEYS[4]), ARGV
local strike, ids, finished, count = claims.strike, {}, {}, 0
for i = 3, #arguments, 3 do
  local id = strike(arguments[i + 2])
  if id then
    count = count + 1
    ids[count] = id
    finished[3 * count - 2], finished[3 * count - 1] = id, arguments[i]
    finished[3 * count] = arguments[i + 1]
  end
end
if count > 0 then
  redis.call('hdel', KEYS[1], unpack(ids))
  store_results(ARGV[1], {unpack(KEYS, 5, 7)}, ARGV[2], finished)
  claims.commit()
end
