-- Adds to a ring buffer. KEYS: the list, the capacity. ARGV: the elements. Returns how many.
--# include queues/ring_add.lua
return ring_add(KEYS[1], KEYS[2], ARGV, 1) or redis.error_reply(no_capacity)
