-- An election is a lock's hash with a field for each leader: its owner, and
-- "ENDS LIMIT TOKEN SINCE NODE". Needs `now`.
local finished = ':finished'

local function parse_seat(text)
  local ends, limit, token, since, node = string.match(text, '^(%d+) (%d+) (%d+) (%d+) (.*)$')
  return ends and {
    ends = tonumber(ends), limit = limit, token = tonumber(token), since = tonumber(since), node = node,
  }
end

-- Gives the seats that are taken, and the owners of those that have expired.
-- Any other field is a plain lock's holder, which lasts as long as the key.
local function read_seats(election)
  local fields, live, expired = redis.call('hgetall', election), {}, {}
  for i = 1, #fields, 2 do
    local owner, seat = fields[i], parse_seat(fields[i + 1])
    if not seat then
      local left = redis.call('pttl', election)
      seat = {ends = now + (left < 0 and 3e12 or left + 1), token = 0, since = 0, node = owner}
    end
    seat.owner = owner
    if seat.ends > now then
      live[#live + 1] = seat
    else
      expired[#expired + 1] = owner
    end
  end
  return live, expired
end

local function time_to_vacancy(seats)
  local soonest = math.huge
  for _, seat in ipairs(seats) do
    soonest = math.min(soonest, seat.ends)
  end
  return soonest - now
end
