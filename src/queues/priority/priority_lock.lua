-- Java searches the list by index while it holds the queue's lock, so nothing may move meanwhile.
-- KEYS: the queue, Java's lock, Java's comparator, any others, the receipt.
--# include executor/receipt.lua

-- Like `once`, but answers with an error while the lock is held. The action may itself return an
-- error reply, having changed nothing.
local function once_unlocked(action)
  local refusal
  local answer, packed = once(function()
    local outcome = redis.call('exists', KEYS[2]) == 1
      and redis.error_reply("CONFLICT a Java client holds the queue's lock; try again") or action()
    if type(outcome) == 'table' and outcome.err and ARGV[1] == 'first' then
      refusal = outcome
      return false
    end
    return outcome
  end)
  return refusal or answer, packed
end
