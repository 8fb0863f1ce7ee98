-- Puts popped members back. KEYS: the set, the receipt.
-- ARGV: the mode, the command, then what follows its key.
--# include executor/receipt.lua
return (once(function()
  -- Once a script has written, a full server lets it go on.
  redis.call('del', KEYS[2])
  return redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))
end))
