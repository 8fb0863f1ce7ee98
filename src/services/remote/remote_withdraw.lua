-- Removes a request that no server has taken. The hash decides, since Java pops the id earlier.
-- KEYS: the list of ids, the hash of requests, the receipt. ARGV: the mode, the id.
-- Returns nil if it was not there.
--# include executor/receipt.lua
return once(function()
  return redis.call('hdel', KEYS[2], ARGV[2]) == 1 and redis.call('lrem', KEYS[1], 1, ARGV[2])
end)
