-- Takes an entry's lock, unless the transaction has left a receipt. `clear` says that neither
-- exists. If the lock is refused, it returns the holder's time to live, or -1.
local function take(lock, receipt, owner, lease, clear)
  if clear or call('exists', lock, receipt) == 0 then
    call('hset', lock, owner, '1')
    call('pexpire', lock, lease)
  elseif call('hexists', lock, owner) == 0 then
    local left = call('pttl', lock)
    return left == -1 and -1 or math.max(left, 1)
  end
end
