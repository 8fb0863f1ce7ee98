-- Counts the messages that are ready, delayed and unacknowledged. KEYS: the queue's.
--# include queues/reliable/reliable_claims.lua
local messages, ready, _, _, urgent, delayed = unpack(KEYS)
local waiting = redis.call('llen', ready) + redis.call('zcard', urgent) + redis.call('zcard', delayed)
local later = redis.call('zcount', delayed, microseconds(), '+inf')
return {waiting - later, later, math.max(0, redis.call('hlen', messages) - waiting)}
