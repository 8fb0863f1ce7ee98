-- Adds to a list or hash that expires if nobody collects it. KEYS: that key, the receipt.
-- ARGV: the mode, rpush or hset, the time to live in milliseconds, then what to add.
--# include executor/receipt.lua
return once(function()
  redis.call(ARGV[2], KEYS[1], unpack(ARGV, 4))
  return redis.call('pexpire', KEYS[1], ARGV[3])
end)
