-- KEYS: the list of members in the order offered, and the set of them by due time.
-- A member is the length of an id, that id, eight bytes of length, and the element.
--# include locks/server_time.lua
local offered, schedule = KEYS[1], KEYS[2]

local function element_of(member)
  return string.sub(member, string.byte(member) + 10)
end

-- When the member of this rank is due; nil if there is none.
local function due_at(rank)
  return tonumber(redis.call('zrange', schedule, rank, rank, 'withscores')[2])
end

-- A message replaces Java's timer, so only a time before the earliest so far may be announced.
-- It is a hint: the write stands even if the ACL refuses it.
local function announce(channel, due, earliest)
  if not earliest or due < earliest then
    redis.pcall('publish', channel, string.format('%.0f', due))
  end
end
