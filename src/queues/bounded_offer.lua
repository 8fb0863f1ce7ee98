-- Adds to a bounded queue. KEYS: the list, the counter, the receipt.
-- ARGV: the mode; 'each' for a request an element, or 'whole' for one request; 'must' if a lack of
-- room is an error, or 'may'; the elements.
-- Returns for each request the room left, or an error; nil for those that may and do not fit.
--# include executor/receipt.lua
--# include queues/bounded_add.lua
return once(function()
  local whole = ARGV[2] == 'whole'
  local added, room = bounded_add(KEYS[1], KEYS[2], ARGV, 4, whole)
  local refusal
  if not added then
    refusal = { err = no_capacity }
  elseif ARGV[3] == 'must' then
    refusal = { err = 'QUEUEFULL there is not enough room; offer() reports that, put() waits' }
  end
  local answers = {}
  for i = 1, whole and 1 or #ARGV - 3 do
    answers[i] = added and i <= added and room or refusal
  end
  return #answers > 0 and answers
end)
