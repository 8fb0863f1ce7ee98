-- Answers a receive, with the queue that open_queue(ARGV[3]) has given.
-- KEYS: the queue's, any others, the receipt. ARGV: the mode, a unique id, the verb, the most to
-- receive, the lease in milliseconds, 'list' if the answer is for one caller, and the Hands of
-- receive.hpp if that caller has several messages at a time.
-- Returns for each message its ticket, a space and its record; for several callers they stay
-- packed. If there is none: the milliseconds until there may be, or -1 if none is in sight.
--# include executor/receipt.lua
--# include queues/reliable/reliable_lib.lua
local function serve_receive(queue)
  local messages, ready, _, leases, urgent, delayed = unpack(KEYS, 1, 6)
  local wanted, hands, claims = tonumber(ARGV[4]), ARGV[7], queue.claims
  local extra_band_end = (0.5 - extra_band) * band_width
  local first_score = hands and extra_band_end or '-inf'
  -- Marks a claim whose consumer may die of another message.
  local in_company = '+'

  local function due(key, most)
    return redis.call('zrangebyscore', key, '-inf', microseconds(), 'limit', '0', most)
  end

  -- Last first, so that putting each at the head keeps their order.
  local function reclaim_expired()
    local names = due(leases, '40')
    for i = #names, 1, -1 do
      local ids, blameless = claims.ids_of(names[i]), string.find(names[i], in_company, 1, true)
      for place = #ids, 1, -1 do
        if ids[place] then
          queue.retry(ids[place], nil, true, blameless)
          ids[place] = false
        end
      end
    end
  end

  local function admit_delayed()
    for _, id in ipairs(due(delayed, math.max(wanted, 100))) do
      redis.call('zrem', delayed, id)
      queue.release(id, true)
    end
  end

  local function pop_urgent(from, to, most)
    local ids = redis.call('zrangebyscore', urgent, from, to, 'limit', '0', most)
    if #ids > 0 then
      redis.call('zrem', urgent, unpack(ids))
    end
    return ids
  end

  local function pop_ids()
    local ids = pop_urgent(first_score, '+inf', ARGV[4])
    local rest = #ids < wanted and redis.call('lpop', ready, wanted - #ids) or {}
    if #ids == 0 then
      return rest
    end
    for _, id in ipairs(rest) do
      ids[#ids + 1] = id
    end
    return ids
  end

  -- Leaves out an id without a record, as there is after the main key has been evicted.
  local function records_of(ids)
    local records = redis.call('hmget', messages, unpack(ids))
    for i = #ids, 1, -1 do
      if not records[i] then
        table.remove(records, i)
        table.remove(ids, i)
      end
    end
    return records
  end

  local function claim(ids, separator)
    local answer, marks = records_of(ids), {}
    for place = 1, math.min(#ids, claim_size) do
      marks[place] = string.char(before_first_mark + place, 32)
    end
    -- The end of the unique id is enough, and Redis hashes every byte of every string.
    local stem = string.sub(ARGV[2], 25)
    for before = 0, #ids - 1, claim_size do
      local name = string.format('%s%s%d', stem, separator, before / claim_size)
      local last = math.min(before + claim_size, #ids)
      claims.grant(name, {unpack(ids, before + 1, last)}, ARGV[5])
      for i = before + 1, last do
        answer[i] = name .. marks[i - before] .. answer[i]
      end
    end
    return #ids > 0 and answer
  end

  local function extra_waits()
    return (hands == 'idle' or hands == 'full')
      and redis.call('zcount', urgent, '-inf', extra_band_end) > 0
  end

  -- An extra delivery goes singly to an idle thread. A full consumer gets nothing until it has one.
  local function claim_next()
    local ids, separator = {}, ':'
    if not extra_waits() then
      ids, separator = pop_ids(), hands and in_company or separator
    elseif hands == 'idle' then
      ids = pop_urgent('-inf', extra_band_end, 1)
    end
    return #ids > 0 and claim(ids, separator)
  end

  local function pause()
    if extra_waits() then
      return 20
    elseif redis.call('exists', ready) + redis.call('zcount', urgent, first_score, '+inf') > 0 then
      return 0
    end
    local soonest = math.huge
    for _, key in ipairs({leases, delayed}) do
      soonest = math.min(soonest, redis.call('zrange', key, 0, 0, 'withscores')[2] or soonest)
    end
    return soonest == math.huge and -1 or math.max(0, math.ceil((soonest - microseconds()) / 1000))
  end

  local answer, packed = once(function()
    -- A full server refuses only a script's first write, and consumers are what can empty it.
    redis.call('del', KEYS[#KEYS])
    reclaim_expired()
    admit_delayed()
    local claimed = claim_next()
    queue.commit()
    return claimed
  end)
  if not answer then
    return pause()
  end
  return ARGV[6] and answer or packed
end
