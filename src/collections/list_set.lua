-- Replaces an element of the list KEYS[1].
-- ARGV: 'old' to return the old element, the index, the new element.
local old = redis.call('lindex', KEYS[1], ARGV[2])
if not old then
  return redis.error_reply('BADARG there is no element at index ' .. ARGV[2])
end
redis.call('lset', KEYS[1], ARGV[2], ARGV[3])
return ARGV[1] == 'old' and old
