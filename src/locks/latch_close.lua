-- Sets an open latch's count.
-- KEYS[1]: the latch. ARGV: the publish command, the channel, plain or usual, the count.
-- Returns 1, or 0 if the latch is closed.
if redis.call('get', KEYS[1]) then
  return 0
end
-- A stored 0 would keep Java from ever setting a count.
if ARGV[4] ~= '0' then
  redis.call('set', KEYS[1], ARGV[4])
  redis.pcall(ARGV[3] == 'plain' and 'publish' or ARGV[1], ARGV[2], '1')
end
return 1
