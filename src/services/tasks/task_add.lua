-- Adds tasks and schedules. KEYS: the executor's, the receipt. ARGV: the mode, the verb, then for
-- each its id, its envelope without the due time, 'in' or 'at', milliseconds, its priority, and its
-- delivery limit or 'periodic'. Returns for each 1, 0 if it is there already, or an error.
--# include executor/receipt.lua
--# include queues/reliable/reliable_lib.lua
--# include services/tasks/task_lib.lua
--# include services/tasks/task_closed.lua
local executor, delayed = open_executor(ARGV[2]), KEYS[6]
local clash = {err = 'IDINUSE a periodic task and a single one cannot share an id; cancel the other'}

local function definition(envelope)
  return string.sub(envelope, (select(5, read_envelope(envelope))))
end

local function plan(id, envelope, priority, limit)
  if not executor.plan(id, envelope, priority, limit) then
    return 0
  end
  redis.call('hdel', results, id)
  return 1
end

local function add(id, undated, base, time, priority, limit)
  local due = time + (base == 'in' and math.floor(microseconds() / 1000) or 0)
  local envelope, current = string.format('%d', due) .. undated, redis.call('hget', schedules, id)
  if limit ~= 'periodic' then
    return current and clash or plan(id, envelope, priority, limit)
  end
  if executor.payload(id) then
    if not current then
      return clash
    elseif definition(current) == definition(envelope) then
      return 0
    end
  end
  redis.call('hset', schedules, id, envelope)
  -- A run that is ready or under way stays, and the new schedule follows it.
  if redis.call('zscore', delayed, id) then
    executor.remove(id)
  end
  plan(id, envelope)
  return 1
end

return (once(function()
  local answers, refused = {}, redis.call('exists', closed) == 1
  for i = 3, #ARGV, 6 do
    answers[#answers + 1] = refused and refusal or add(unpack(ARGV, i, i + 5))
  end
  executor.commit()
  return answers
end))
