-- How many more elements a ring buffer takes before it drops any. KEYS: the list, the capacity.
--# include queues/capacity.lua
return (read_capacity(KEYS[2]) or 0) - redis.call('llen', KEYS[1])
