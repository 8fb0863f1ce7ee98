-- A reliable queue, for scripts whose KEYS begin with those of add_keys in layout.hpp.
-- Delays are in milliseconds, and may be nil, numbers or text.
--
--   local queue = open_queue(verb)   verb is publish or spublish
--   queue.add(id, payload, delay, priority, limit)   false if the id is in the queue
--   queue.payload(id)                nil if it is not in the queue
--   queue.remove(id)                 in any state: 'waiting', 'claimed' or nil
--   queue.settle(ticket)             the message's id, or nil if the claim is lost. Follow it with:
--     queue.delete(id)                 done. Add it again for a fresh count of deliveries
--     queue.retry(id, delay)           a failed delivery. False if that made it a dead letter
--     queue.release(id)                back to the head, uncounted
--     queue.bury(id)                   a dead letter at once
--   queue.on_dead = function(id, payload)   optional: told of each new dead letter
--   queue.commit()                   must come last, after any settle or remove
--# include queues/reliable/reliable_announce.lua
--# include queues/reliable/reliable_claims.lua

-- Messages that are past their limit wait for an extra delivery in a band above all priorities.
local extra_band, band_width = 256, 2 ^ 44

local function open_queue(verb)
  local messages, ready, claims_key, leases, urgent, delayed, dead, dead_ready = unpack(KEYS, 1, 8)
  local claims = open_claims(claims_key, leases)
  local queue = {claims = claims, settle = claims.strike, commit = claims.commit}

  local announced = {}
  local function wake(list)
    if not announced[list] then
      announced[list] = true
      announce(verb, list)
    end
  end

  local function encode(id, payload, failures, limit, priority)
    return string.format('%d %d %d %d ', failures, limit, priority, #id) .. id .. payload
  end

  -- Returns the payload, the failures, the limit and the priority, or nothing.
  local function load(id)
    local record = redis.call('hget', messages, id)
    if record then
      local failures, limit, priority, rest = string.match(record, '^(%d+) (%d+) (%d+) %d+ ()')
      return string.sub(record, rest + #id), tonumber(failures), tonumber(limit), tonumber(priority)
    end
  end

  -- Each priority has a band of scores, which fills outwards from its middle.
  local function urgent_score(priority, at_head)
    local middle, half = -priority * band_width, band_width / 2
    local edge = at_head
      and redis.call('zrangebyscore', urgent, middle - half, middle + half, 'withscores', 'limit', 0, 1)
      or redis.call('zrevrangebyscore', urgent, middle + half, middle - half, 'withscores', 'limit', 0, 1)
    return edge[2] and edge[2] + (at_head and -1 or 1) or middle
  end

  local function enqueue(id, priority, delay, at_head)
    if delay and tonumber(delay) > 0 then
      redis.call('zadd', delayed, microseconds() + math.floor(delay * 1000), id)
    elseif priority > 0 then
      redis.call('zadd', urgent, urgent_score(priority, at_head), id)
    elseif redis.call(at_head and 'lpush' or 'rpush', ready, id) > 1 then
      return -- whoever waits was told of the first
    end
    wake(ready)
  end

  local function bury(id, payload, failures)
    redis.call('hdel', messages, id)
    if redis.call('hset', dead, id, encode(id, payload, failures, 0, 0)) == 1 then
      redis.call('rpush', dead_ready, id)
      wake(dead_ready)
    end
    if queue.on_dead then
      queue.on_dead(id, payload)
    end
  end

  function queue.add(id, payload, delay, priority, limit)
    priority = tonumber(priority or 0)
    if redis.call('hsetnx', messages, id, encode(id, payload, 0, limit or 0, priority)) == 0 then
      return false
    end
    enqueue(id, priority, delay)
    return true
  end

  function queue.payload(id)
    return (load(id))
  end

  function queue.delete(id)
    redis.call('hdel', messages, id)
  end

  function queue.remove(id)
    if redis.call('hdel', messages, id) == 0 then
      return nil
    end
    if redis.call('zrem', delayed, id) == 0 and redis.call('zrem', urgent, id) == 0 then
      if claims.revoke(id) then
        return 'claimed'
      end
      redis.call('lrem', ready, -1, id)
    end
    return 'waiting'
  end

  local function spent(failures, limit)
    return limit > 0 and failures >= limit
  end

  -- If it may be blameless, it gets an extra delivery rather than become a dead letter.
  function queue.retry(id, delay, at_head, blameless)
    local payload, failures, limit, priority = load(id)
    if not payload then
      return false
    end
    failures = failures + 1
    if spent(failures, limit) and not blameless then
      bury(id, payload, failures)
      return false
    end
    redis.call('hset', messages, id, encode(id, payload, failures, limit, priority))
    enqueue(id, spent(failures, limit) and extra_band or priority, delay, at_head)
    return true
  end

  function queue.release(id, at_tail)
    local payload, failures, limit, priority = load(id)
    if payload then
      enqueue(id, spent(failures, limit) and extra_band or priority, nil, not at_tail)
    end
  end

  function queue.bury(id)
    local payload, failures = load(id)
    if payload then
      bury(id, payload, failures + 1)
    end
  end

  return queue
end
