-- Undoes a poll. KEYS[3]: the receipt. ARGV: the mode, the channel, the member, its due time.
--# include executor/receipt.lua
--# include queues/delayed/delayed_lib.lua
return (once(function()
  local earliest = due_at(0)
  -- A full server refuses only a script's first write, and only if that can grow the data.
  redis.call('del', KEYS[3])
  redis.call('lpush', offered, ARGV[3])
  redis.call('zadd', schedule, ARGV[4], ARGV[3])
  announce(ARGV[2], tonumber(ARGV[4]), earliest)
  return 1
end))
