-- Takes, renews and frees leaders' seats. Every step may be repeated.
-- ARGV[1] is the publish command. Then come the steps, each with its keys and its answer:
--   take OWNER LEASE LIMIT NODE   election, tombstone, counter  the token, or minus the time to wait
--   renew OWNER LEASE             election                      1 if OWNER has a seat, else 0
--   free OWNER LEAST CHANNEL      election                      the same
--   bury OWNER LEAST CHANNEL      election, tombstone           as free; refuses OWNER's late take
-- A LEASE of 0 only checks. A freed seat stays taken until LEAST after the election.
--# include executor/step_runner.lua
--# include services/election_clock.lua
--# include services/election_seats.lua

local function store(election, owner, seat)
  local numbers = string.format('%d %s %d %d ', seat.ends, seat.limit, seat.token, seat.since)
  redis.call('hset', election, owner, numbers .. seat.node)
end

local function expire(election, ends)
  redis.call('pexpire', election, string.format('%d', ends - now))
end

local function outlast(election, ends)
  if redis.call('pttl', election) < ends - now then
    expire(election, ends)
  end
end

local function own_seat(election, owner)
  local seat = parse_seat(redis.call('hget', election, owner) or '')
  return seat and seat.ends > now and seat
end

-- The answer to a take that is to change nothing, if it is one.
local function refusal(election, tombstone, owner, limit)
  local seats, expired = read_seats(election)
  for _, gone in ipairs(expired) do
    redis.call('hdel', election, gone)
  end
  for _, seat in ipairs(seats) do
    if seat.owner == owner then
      return seat.token
    elseif not seat.limit then
      return now - seat.ends
    elseif seat.limit ~= limit then
      return {err = 'BADARG max_leaders is ' .. limit .. ' here, but ' .. seat.limit ..
        ' for those who lead now; it can change when nobody leads'}
    end
  end
  if #seats >= tonumber(limit) then
    return -time_to_vacancy(seats)
  end
  return redis.call('exists', tombstone) == 1 and 0
end

local function take(k, owner, lease, limit, node)
  local election, tombstone = KEYS[k], KEYS[k + 1]
  local vacant = redis.call('exists', election, tombstone) == 0
  local refused = not vacant and refusal(election, tombstone, owner, limit)
  if refused then
    return refused
  end
  local token, ends = redis.call('incr', KEYS[k + 2]), now + lease
  store(election, owner, {ends = ends, limit = limit, token = token, since = now, node = node})
  if vacant then
    expire(election, ends)
  else
    outlast(election, ends)
  end
  return token
end

local function renew(k, owner, lease)
  local seat = own_seat(KEYS[k], owner)
  if seat and lease ~= '0' then
    seat.ends = math.max(seat.ends, now + lease)
    store(KEYS[k], owner, seat)
    outlast(KEYS[k], seat.ends)
  end
  return seat and 1 or 0
end

local function free(k, owner, least, channel)
  local election = KEYS[k]
  local seat = least ~= '0' and own_seat(election, owner)
  if redis.call('hdel', election, owner) == 0 then
    return 0
  end
  -- Under another owner, so that a renewal that is still on its way cannot extend it.
  if seat and seat.since + least > now then
    seat.ends = seat.since + least
    store(election, owner .. finished, seat)
    local alone = redis.call('hlen', election) == 1
    local set_expiry = alone and expire or outlast
    set_expiry(election, seat.ends)
  end
  redis.pcall(ARGV[1], channel, '0')
  return 1
end

local function bury(k, ...)
  redis.pcall('set', KEYS[k + 1], '1', 'px', '300000')
  return free(k, ...)
end

local steps = {
  take = {run = take, keys = 3, args = 4},
  renew = {run = renew, keys = 1, args = 2},
  free = {run = free, keys = 1, args = 3},
  bury = {run = bury, keys = 2, args = 3},
}
local next_key = 1
return run_steps(2, function(a)
  local step, k = steps[ARGV[a]], next_key
  next_key = k + step.keys
  return a + step.args + 1, pcall(step.run, k, unpack(ARGV, a + 1, a + step.args))
end)
