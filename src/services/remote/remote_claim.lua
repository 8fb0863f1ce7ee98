-- Races a Java caller that is about to give up: whoever sets the key first decides.
-- KEYS: the ack key, the receipt. ARGV: the mode, the time to live in milliseconds.
-- Returns nil if the caller was first.
--# include executor/receipt.lua
return once(function()
  return redis.call('set', KEYS[1], '1', 'nx', 'px', ARGV[2]) and 1
end)
