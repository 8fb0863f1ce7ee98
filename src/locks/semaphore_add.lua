-- Changes a semaphore's count for several requests, and tells the waiters once.
-- KEYS: the semaphore and the receipt. ARGV: the receipt's mode, the publish command, the channel,
-- and the changes. Returns for each the count in the end, or an error.
--# include executor/receipt.lua
--# include locks/semaphore_count.lua
return once(function()
  local before = read_count()
  local count, answers = before, {}
  for i = 4, #ARGV do
    local changed = count + ARGV[i]
    if math.abs(changed) < 2 ^ 31 then
      count = changed
    else
      answers[i - 3] = { err = 'BADARG the number of permits would not fit into 32 bits' }
    end
  end
  shift_count(count - before)
  announce(ARGV[2], ARGV[3], count)
  for i = 1, #ARGV - 3 do
    answers[i] = answers[i] or count
  end
  return answers
end)
