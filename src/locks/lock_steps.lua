-- Takes, passes and frees plain locks. Every step may be repeated.
-- ARGV[1] is the publish command. Then come the steps, each with its keys and its answer:
--   take OWNER LEASE        lock, tombstone  0 if granted, else the holder's time to live or -1
--   pass OWNER NEXT LEASE   lock             0 if NEXT holds the lock, else -1
--   free OWNER CHANNEL      lock             the clients that were told, or -1 if not OWNER's
--   bury OWNER CHANNEL      lock, tombstone  as free; the tombstone then refuses OWNER's late take
-- take+ and pass+ are fenced: their last key is the counter, and a grant's answer is its token, as
-- text.
--# include executor/step_runner.lua
-- What `try` returns is a table only if it has failed.
local try, k = redis.pcall, 1

local function next_token(counter)
  local token = try('incr', counter)
  return type(token) == 'table' and token or string.format('%d', token)
end

local function grant(lock, owner, lease, counter)
  local answer = counter and next_token(counter) or 0
  if type(answer) == 'table' then
    return answer
  end
  local added = try('hset', lock, owner, '1')
  if type(added) == 'table' then
    return added
  end
  redis.call('pexpire', lock, lease)
  return answer
end

local function held_by(lock, owner, otherwise, counter)
  local held = try('hexists', lock, owner)
  if held ~= 1 then
    return type(held) == 'table' and held or otherwise
  end
  return counter and (try('get', counter) or next_token(counter)) or 0
end

local function pass(lock, owner, successor, lease, counter)
  if held_by(lock, owner, -1) ~= 0 then
    return held_by(lock, successor, -1, counter)
  end
  -- The successor goes in first: while its slot migrates, an emptied key is out of reach.
  local answer = grant(lock, successor, lease, counter)
  try('hdel', lock, owner)
  -- A full server lets a script add data only once it has written.
  return type(answer) == 'table' and grant(lock, successor, lease, counter) or answer
end

return run_steps(2, function(a)
  local step, lock, owner, answer = ARGV[a], KEYS[k], ARGV[a + 1], nil
  if step == 'take' or step == 'take+' then
    local counter = step == 'take+' and KEYS[k + 2]
    if redis.call('exists', lock, KEYS[k + 1]) == 0 then
      answer = grant(lock, owner, ARGV[a + 2], counter)
    else
      local left = redis.call('pttl', lock)
      answer = held_by(lock, owner, left == -1 and -1 or math.max(left, 1), counter)
    end
    k, a = k + (counter and 3 or 2), a + 3
  elseif step == 'pass' or step == 'pass+' then
    local counter = step == 'pass+' and KEYS[k + 1]
    answer = pass(lock, owner, ARGV[a + 2], ARGV[a + 3], counter)
    k, a = k + (counter and 2 or 1), a + 4
  else
    answer = try('hdel', lock, owner)
    if answer == 1 then
      answer = tonumber(try(ARGV[1], ARGV[a + 2], '0')) or 0
    elseif answer == 0 then
      answer = -1
    end
    if step == 'bury' then
      k = k + 1
      try('set', KEYS[k], '1', 'px', '300000')
    end
    k, a = k + 1, a + 3
  end
  return a, type(answer) ~= 'table', answer
end)
