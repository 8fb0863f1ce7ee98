-- How elements leave the bounded queue in KEYS[1], whose counter is KEYS[2].
--# include queues/capacity.lua

-- Gives back the room of as many elements as `remove` says it took out, and tells the producers.
-- Returns that number. A list without a counter does not get one.
local function releasing(publish, channel, remove)
  local counted = read_capacity(KEYS[2])
  local count = remove()
  if counted and count > 0 then
    local room = redis.call('incrby', KEYS[2], count)
    if room > 0 then
      redis.pcall(publish, channel, room)
    end
  end
  return count
end
