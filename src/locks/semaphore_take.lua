-- Takes permits for several requests, each all or nothing.
-- KEYS: the semaphore and the receipt. ARGV: the receipt's mode, and the number that each wants.
-- Returns what each took and what is left in the end; or nil if all found it empty.
--# include executor/receipt.lua
--# include locks/semaphore_count.lua
return once(function()
  local before = read_count()
  local count, answers, any = before, {}, before > 0
  for i = 2, #ARGV do
    local wanted = tonumber(ARGV[i])
    local taken = wanted <= count and wanted or 0
    count, any, answers[i - 1] = count - taken, any or wanted == 0, { taken }
  end
  shift_count(count - before)
  for _, answer in ipairs(answers) do
    answer[2] = count
  end
  return any and answers
end)
