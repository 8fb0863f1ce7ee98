--# include locks/server_time.lua

-- What both caches need for their sorted sets of deadlines.

-- How many entries one command handles: a slice of a sweep, or a part of a bulk call.
local SLICE = 500
-- Redisson's score for "no deadline" is near this; a real deadline is nowhere near.
local NEVER = 92233720368547758

-- Bytes with their length before them, as events carry them.
local function blob(bytes)
  return struct.pack('<L', #bytes) .. bytes
end

-- Up to `limit` members whose deadline has come.
local function due_members(deadlines, now, limit)
  return redis.call('zrangebyscore', deadlines, '-inf', now, 'limit', 0, limit)
end

-- The milliseconds until the set's first deadline; math.huge if there is none.
local function time_to_first(deadlines, now)
  local first = tonumber(redis.call('zrange', deadlines, 0, 0, 'withscores')[2])
  return first and first < NEVER / 2 and math.max(math.ceil(first - now), 0) or math.huge
end
