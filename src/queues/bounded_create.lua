-- Sets a bounded queue's capacity unless it has one. Returns 1 if it did.
-- KEYS: the list, the counter. ARGV: the publish command, the channel, the capacity.
--# include queues/bounded_release.lua
if read_capacity(KEYS[2]) then
  return 0
end
-- Elements that are already there give their room back when they leave.
local room = ARGV[3] - redis.call('llen', KEYS[1])
redis.call('set', KEYS[2], room)
inherit_expiry(KEYS[2], KEYS[1])
announce_room(ARGV[1], ARGV[2], room)
return 1
