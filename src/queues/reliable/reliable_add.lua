-- Adds messages with options. KEYS: the queue's, the deduplication ids, the receipt.
-- ARGV: the mode, the verb, then for each message its id, payload, delay, priority, delivery limit,
-- deduplication id or '', and deduplication window. Returns for each 1, or 0 if it is refused.
--# include executor/receipt.lua
--# include queues/reliable/reliable_lib.lua
local queue, seen = open_queue(ARGV[2]), KEYS[9]

local function add(id, payload, delay, priority, limit, mark, window)
  if mark == '' then
    return queue.add(id, payload, delay, priority, limit)
  end
  local now = microseconds()
  if tonumber(redis.call('zscore', seen, mark) or 0) > now
    or not queue.add(id, payload, delay, priority, limit) then
    return false
  end
  redis.call('zadd', seen, now + window * 1000, mark)
  if redis.call('pttl', seen) < tonumber(window) then
    redis.call('pexpire', seen, window)
  end
  -- Forgets faster than it learns, yet never much at once.
  local stale = redis.call('zrangebyscore', seen, '-inf', now, 'limit', 0, 8)
  if #stale > 0 then
    redis.call('zrem', seen, unpack(stale))
  end
  return true
end

return (once(function()
  local answers = {}
  for i = 3, #ARGV, 7 do
    answers[#answers + 1] = add(unpack(ARGV, i, i + 6)) and 1 or 0
  end
  return answers
end))
