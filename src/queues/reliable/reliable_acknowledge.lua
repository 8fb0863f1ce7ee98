-- Deletes received messages. KEYS: the queue's first four, the receipt. ARGV: the mode, then tickets.
-- Returns 1 if all tickets were good, and otherwise 1 or 0 for each.
--# include executor/receipt.lua
--# include queues/reliable/reliable_claims.lua
return (once(function()
  local claims, count = open_claims(KEYS[3], KEYS[4]), #ARGV - 1
  -- Each ticket gives way to its id, or to '', which no message has.
  local strike, ids, all_good = claims.strike, ARGV, true
  for i = 2, count + 1 do
    local id = strike(ids[i])
    ids[i], all_good = id or '', all_good and id
  end
  redis.call('hdel', KEYS[1], unpack(ids, 2))
  claims.commit()
  if all_good then
    return 1
  end
  local answers = {}
  for i = 1, count do
    answers[i] = ids[i + 1] ~= '' and 1 or 0
  end
  return answers
end))
