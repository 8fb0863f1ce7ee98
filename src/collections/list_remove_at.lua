-- Removes an element of the list KEYS[1], and returns it, or nil. ARGV: a unique id, the index.
-- Redis removes only by value, so the element first becomes the id, which no other element equals.
local old = redis.call('lindex', KEYS[1], ARGV[2])
if old then
  redis.call('lset', KEYS[1], ARGV[2], ARGV[1])
  local nearer_end = ARGV[2] * 2 < redis.call('llen', KEYS[1]) and '1' or '-1'
  redis.call('lrem', KEYS[1], nearer_end, ARGV[1])
end
return old
