-- An executor, for scripts whose KEYS begin with those of add_keys in layout.hpp. The script must
-- have included reliable_lib.lua. It is a reliable queue of envelopes, with more methods.
--# include services/tasks/task_results.lua
local results, _, _, schedules, closed = unpack(KEYS, 9, 13)

-- Returns an envelope's due time, tag, result lifetime and attempts, and where its tag ends.
local function read_envelope(envelope)
  local due, tag, rest, ttl, attempts = string.match(envelope, '^(%d+) (%S+) ()(%d+) (%d+) ')
  return due, tag or '', ttl or '3600000', attempts or '1', rest
end

local function open_executor(verb)
  local executor = open_queue(verb)

  function executor.conclude(id, envelope, outcome)
    local _, tag, ttl = read_envelope(envelope)
    store_results(verb, {unpack(KEYS, 9, 11)}, ttl, {id, outcome, string.match(tag, '^[^:]*')})
  end

  function executor.on_dead(id, envelope)
    executor.conclude(id, envelope, 'eits last attempt ended with the loss of its worker')
  end

  -- Like add, at the envelope's due time.
  function executor.plan(id, envelope, priority, limit)
    local delay = (read_envelope(envelope) or 0) - math.floor(microseconds() / 1000)
    return executor.add(id, envelope, delay, priority, limit)
  end

  -- Returns whether there was such a task.
  function executor.cancel(id)
    local envelope = executor.payload(id)
    redis.call('hdel', schedules, id)
    if envelope then
      if executor.remove(id) == 'claimed' then
        local _, tag = read_envelope(envelope)
        redis.pcall(verb, results .. ':cancelled', tag)
      end
      executor.conclude(id, envelope, 'c')
    end
    return envelope ~= nil
  end

  return executor
end
