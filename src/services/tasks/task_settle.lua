-- Ends a run that task_finish.lua cannot, unless its ticket is no longer good.
-- KEYS: the executor's. ARGV: the verb, the outcome, what follows, the ticket. What follows is
-- 'bury' for a dead letter, 'end', or for a periodic task the next due time.
--# include queues/reliable/reliable_lib.lua
--# include services/tasks/task_lib.lua
local verb, outcome, sequel, ticket = unpack(ARGV)
local executor = open_executor(verb)

local function advance(id, envelope)
  executor.delete(id)
  local current = redis.call('hget', schedules, id)
  if not current then
    return
  elseif select(2, read_envelope(current)) ~= select(2, read_envelope(envelope)) then
    executor.plan(id, current)
  elseif sequel == 'end' then
    redis.call('hdel', schedules, id)
  else
    executor.plan(id, (string.gsub(envelope, '^%d+', sequel)))
  end
end

local id = executor.settle(ticket)
local envelope = id and executor.payload(id)
if envelope then
  executor.on_dead = nil
  if sequel == 'bury' then
    executor.bury(id)
    redis.call('hdel', schedules, id)
  else
    advance(id, envelope)
  end
  executor.conclude(id, envelope, outcome)
end
executor.commit()
