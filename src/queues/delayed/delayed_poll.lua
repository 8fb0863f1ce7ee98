-- Takes the member that was offered first, due or not. KEYS[3]: the receipt. ARGV: the mode.
-- Returns the member and its due time, or nil.
--# include executor/receipt.lua
--# include queues/delayed/delayed_lib.lua
return (once(function()
  local member = redis.call('lindex', offered, 0)
  if not member then
    return false
  end
  local due = redis.call('zscore', schedule, member) or '0'
  redis.call('zrem', schedule, member)
  redis.call('lpop', offered)
  return {member, due}
end))
