-- Adds to a queue in natural order. ARGV: the mode, the order, 'each' for a request an element or
-- 'whole' for one request, the elements. Returns 1, or else for each request 1 or an error.
-- A queue with a comparator names no order, and comes here only in a batch.
--# include queues/priority/priority_lock.lua
--# include queues/priority/priority_insert.lua
if ARGV[2] == '' then
  return redis.error_reply('BADARG a comparator runs in the client, so no batch can hold this add')
end

local function insert(words, first)
  return insert_naturally(KEYS[1], KEYS[3], ARGV[2], words, first) or 1
end

return (once_unlocked(function()
  local together = insert(ARGV, 4)
  if together == 1 or ARGV[3] == 'whole' then
    return together
  end
  -- Only some of them may have met an element that cannot be ordered.
  local answers = {}
  for i = 4, #ARGV do
    answers[i - 3] = insert({ARGV[i]}, 1)
  end
  return answers
end))
