-- Replaces or deletes a value.
-- KEYS[1]: the bucket. ARGV: what bucket_write.lua takes.
-- Returns the old value and its milliseconds to live, or nil.
--# include values/bucket_write.lua
local old = redis.call('get', KEYS[1])
local answer = old and {old, redis.call('pttl', KEYS[1])}
write(1)
return answer
