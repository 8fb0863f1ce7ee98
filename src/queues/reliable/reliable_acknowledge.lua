-- Deletes received messages. KEYS: the queue's first four, the receipt. ARGV: the mode, then tickets.
-- Returns 1 if all tickets were good, and otherwise 1 or 0 for each.
--# include executor/receipt.lua
--# include queues/reliable/reliable_claims.lua
return (once(function()
  local claims, tickets = open_claims(KEYS[3], KEYS[4]), ARGV
  local strike, ids, count, answers = claims.strike, {}, 0, {}
  for i = 2, #tickets do
    local id = strike(tickets[i])
    answers[i - 1] = id and 1 or 0
    if id then
      count = count + 1
      ids[count] = id
    end
  end
  -- Even with no ids, because a full server refuses only a script's first write.
  redis.call('hdel', KEYS[1], '', unpack(ids))
  claims.commit()
  return count == #answers and 1 or answers
end))
