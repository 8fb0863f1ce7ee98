-- The queue of a fair lock, which Java's waiters share.
-- KEYS: the lock, the queue, the waiters' deadlines, the pulses. ARGV: the publish command, and the
-- start of each waiter's channel.
--
-- Our waiters have a pulse: the time by which they must ask again. Its decimals, if any, are the
-- ticket of a waiter that may be handed the lock.
--
-- Java knows only the deadlines. Each of its waiters adds an allowance to the last one on joining,
-- and takes it off all the others on leaving. An unbroken run of ours does the same once, so that
-- without Java no deadline moves.
local lock, queue, deadlines, pulses = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local call, allowance = redis.call, 300000

--# include locks/server_time.lua
local time
local function now()
  time = time or server_time()
  return time
end

-- Redis is slow to format a number.
local function text(number)
  return string.format('%d', number)
end

local function is_java(waiter)
  return waiter and call('hexists', pulses, waiter) == 0
end

-- Returns true if the waiter was ours.
local function strike(waiter)
  call('lrem', queue, '1', waiter)
  call('zrem', deadlines, waiter)
  return call('hdel', pulses, waiter) == 1
end

local function remove(waiter, place)
  local ended_a_run = strike(waiter) and is_java(call('lindex', queue, text(place)))
    and (place == 0 or is_java(call('lindex', queue, place - 1)))
  if ended_a_run then
    for _, behind in ipairs(call('lrange', queue, place, -1)) do
      call('zincrby', deadlines, -allowance, behind)
    end
  end
end

-- Returns true if the waiter was the first.
local function leave(waiter)
  local place = call('lpos', queue, waiter)
  if place then
    remove(waiter, place)
  end
  return place == 0
end

-- Drops the dead from the front, though never the caller. Returns the first waiter that is left,
-- and its pulse.
local function first_alive(caller)
  local first, pulse, dropped = call('lindex', queue, '0'), nil, 0
  while first and first ~= caller and dropped < 1000 do
    pulse = call('hget', pulses, first)
    local limit = pulse or call('zscore', deadlines, first)
    if limit and tonumber(limit) > now() then -- a ticket reads as a fraction
      break
    end
    remove(first, 0)
    first, pulse, dropped = call('lindex', queue, '0'), nil, dropped + 1
  end
  return first, pulse
end

-- Puts the waiter at the back, or keeps its place, for `patience`. The lock is taken for `busy`.
local function stay(waiter, patience, busy, ticket)
  local deadline = now() + busy + allowance
  if not call('zscore', deadlines, waiter) then
    local last = call('lindex', queue, '-1')
    if last then
      local before = tonumber(call('zscore', deadlines, last) or 0)
      deadline = math.max(deadline, before + (is_java(last) and allowance or 0))
    else
      call('del', pulses) -- of any that Java has dropped
    end
    call('rpush', queue, waiter)
  end
  call('zadd', deadlines, 'gt', text(deadline), waiter)
  call('hset', pulses, waiter, text(now() + patience) .. (ticket and '.' .. ticket or ''))
end

-- Tells the first waiter that the lock is free. One with a ticket gets it at once, but only until
-- its pulse, so that a dead one holds the others up no longer than it would in the queue.
local function summon(waiter, pulse)
  if not waiter then
    return
  end
  local limit, ticket = string.match(pulse or '', '^(%d+)%.(%d+)$')
  -- Nobody would tell a Java waiter behind a dead one that such a lease is over. And while its slot
  -- migrates, a lock that has just been emptied is out of reach.
  local handed = ticket and not is_java(call('lindex', queue, '1'))
    and redis.pcall('hset', lock, waiter, '1') == 1
  if handed then
    call('pexpireat', lock, limit)
    strike(waiter) -- with no Java waiter next, it ends no run
  end
  redis.pcall(ARGV[1], ARGV[2] .. waiter, handed and ticket or '0')
end
