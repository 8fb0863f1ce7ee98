-- KEYS: a latch, and the marker of its last opening.
-- Returns 1 if the latch is open, else 0, and the marker, or '' if there is none.
local count = tonumber(redis.call('get', KEYS[1]) or '0')
if not count then
  return redis.error_reply('WRONGTYPE the key holds no count')
end
return {count <= 0 and 1 or 0, redis.call('get', KEYS[2]) or ''}
