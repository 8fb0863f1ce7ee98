-- Frees permits by their ids: all of them, or none if one is not held. Returns 1 or 0.
-- KEYS: the count, the leases, the receipt. ARGV: the receipt's mode, the publish command, the
-- channel, and the ids.
--# include executor/receipt.lua
--# include locks/permit_ledger.lua
local answer = once(function()
  for i = 4, #ARGV do
    if not redis.call('zscore', leases, ARGV[i]) then
      return 0
    end
  end
  for i = 4, #ARGV do
    free = free + redis.call('zrem', leases, ARGV[i])
  end
  return 1
end)
close(ARGV[2], ARGV[3])
return answer
