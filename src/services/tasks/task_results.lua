-- Keeps the outcomes of tasks for ttl milliseconds, and tells whoever waits for them.
-- keys are the results, their expiries and the watchers. finished is an id, an outcome and the
-- submitter's client id for each task. A message is a packed list of an id and an outcome for each;
-- a long outcome is left empty, to be fetched.
local function store_results(verb, keys, ttl, finished)
  local results, expiries, watchers = unpack(keys)
  local now = math.floor(microseconds() / 1000)
  local deadline = string.format('%d ', now + ttl)
  local fields, ids, messages = {}, {}, {}

  local function tell(client, id, outcome)
    local message = messages[client]
    if not message then
      message = {}
      messages[client] = message
    end
    local size = #message
    message[size + 1], message[size + 2] = id, #outcome <= 16384 and outcome or ''
  end

  for i = 1, #finished / 3 do
    local id, outcome = finished[3 * i - 2], finished[3 * i - 1]
    ids[i], fields[2 * i - 1], fields[2 * i] = id, id, deadline .. outcome
    tell(finished[3 * i], id, outcome)
  end
  redis.call('hset', results, unpack(fields))
  redis.call('zadd', expiries, now + ttl, cmsgpack.pack(ids))
  if redis.call('pttl', results) < tonumber(ttl) then
    redis.call('pexpire', results, ttl)
    redis.call('pexpire', expiries, ttl)
  end

  -- Forgets two lists for each that it learns. An id may have a newer result by now.
  for _, packed in ipairs(redis.call('zrangebyscore', expiries, '-inf', now, 'limit', 0, 2)) do
    local listed, stale = cmsgpack.unpack(packed), {}
    for i, stored in ipairs(redis.call('hmget', results, unpack(listed))) do
      if stored and tonumber(string.match(stored, '^%d+')) <= now then
        stale[#stale + 1] = listed[i]
      end
    end
    if #stale > 0 then
      redis.call('hdel', results, unpack(stale))
    end
    redis.call('zrem', expiries, packed)
  end

  if redis.call('exists', watchers) == 1 then
    for i, clients in ipairs(redis.call('hmget', watchers, unpack(ids))) do
      for client in string.gmatch(clients or '', '%S+') do
        tell(client, ids[i], '')
      end
    end
    redis.call('hdel', watchers, unpack(ids))
  end
  for client, message in pairs(messages) do
    redis.pcall(verb, results .. ':' .. client, cmsgpack.pack(message))
  end
end
