-- KEYS[1]: a read-write lock. ARGV[1]: read, write or any. Returns 1 if that side is held.
local mode, side = redis.call('hget', KEYS[1], 'mode'), ARGV[1]
-- A writer that also reads has a field beside its own and the mode.
local held = mode and (side == 'any' or side == mode or side == 'read' and redis.call('hlen', KEYS[1]) > 2)
return held and 1 or 0
