-- How elements leave the bounded queue in KEYS[1], whose counter is KEYS[2].
--# include queues/capacity.lua

-- Java wakes as many producers as the message says.
local function announce_room(publish, channel, room)
  if room > 0 then
    redis.pcall(publish, channel, room)
  end
end

-- Gives back the room of as many elements as `remove` says it took out, and tells the producers.
-- Returns that number. A list without a counter does not get one.
local function releasing(publish, channel, remove)
  local counted = read_capacity(KEYS[2])
  local count = remove()
  if counted and count > 0 then
    announce_room(publish, channel, redis.call('incrby', KEYS[2], count))
  end
  return count
end
