-- Changes to an executor that are rare. KEYS: the executor's, the receipt. ARGV: the mode, the verb,
-- one of the actions below, and its task's id. Returns 1 or 0.
--# include executor/receipt.lua
--# include queues/reliable/reliable_lib.lua
--# include services/tasks/task_lib.lua
--# include services/tasks/task_closed.lua
local executor, delayed, dead, dead_ready = open_executor(ARGV[2]), unpack(KEYS, 6, 8)
local actions = {}

function actions.cancel(id)
  return executor.cancel(id) and 1 or 0
end

function actions.discard(id)
  redis.call('lrem', dead_ready, 1, id)
  return redis.call('hdel', dead, id)
end

function actions.revive(id)
  if redis.call('exists', closed) == 1 then
    return refusal
  end
  local rest = string.match(redis.call('hget', dead, id) or '', '^%d+ %d+ %d+ %d+ (.*)')
  local envelope = rest and string.sub(rest, #id + 1)
  if not envelope or not executor.plan(id, envelope, 0, (select(4, read_envelope(envelope)))) then
    return 0
  end
  redis.call('hdel', results, id)
  return actions.discard(id)
end

-- A periodic run that is ready or under way is the last.
function actions.shut_down()
  redis.call('set', closed, 1)
  for _, id in ipairs(redis.call('hkeys', schedules)) do
    if redis.call('zscore', delayed, id) then
      executor.cancel(id)
    end
  end
  redis.call('del', schedules)
  return 1
end

return (once(function()
  local answer = actions[ARGV[3]](ARGV[4])
  executor.commit()
  return answer
end))
