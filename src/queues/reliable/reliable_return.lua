-- Gives received messages back. KEYS: the queue's, the receipt. ARGV: the mode, the verb, then for
-- each message its ticket, what to do (retry, release or bury) and a delay.
-- Returns for each 1, or 0 if its ticket was no longer good.
--# include executor/receipt.lua
--# include queues/reliable/reliable_lib.lua
return (once(function()
  -- A full server refuses only a script's first write.
  redis.call('del', KEYS[#KEYS])
  local queue, answers = open_queue(ARGV[2]), {}
  for i = 3, #ARGV, 3 do
    local id, action = queue.settle(ARGV[i]), ARGV[i + 1]
    if id then
      queue[action](id, action == 'retry' and ARGV[i + 2] or nil)
    end
    answers[#answers + 1] = id and 1 or 0
  end
  queue.commit()
  return answers
end))
