-- Deletes a message in any state. KEYS: the queue's, the receipt. ARGV: the mode, the id.
-- Returns 1, or 0 if there is none.
--# include executor/receipt.lua
--# include queues/reliable/reliable_lib.lua
return (once(function()
  local queue = open_queue()
  local found = queue.remove(ARGV[2])
  queue.commit()
  return found and 1 or 0
end))
