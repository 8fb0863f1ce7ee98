-- Counts a latch down, and opens it at zero.
-- KEYS: the latch, and the marker of its last opening.
-- ARGV: a unique id, the publish command, the amount, the channel, plain or usual, and
-- optionally 'all' to open it whatever the count. Returns 1 if the latch was closed.
if not redis.call('get', KEYS[1]) then
  return 0
end
if ARGV[6] or redis.call('decrby', KEYS[1], ARGV[3]) <= 0 then
  redis.call('del', KEYS[1])
  redis.call('set', KEYS[2], ARGV[1], 'px', '60000')
  redis.pcall(ARGV[5] == 'plain' and 'publish' or ARGV[2], ARGV[4], '0')
end
return 1
