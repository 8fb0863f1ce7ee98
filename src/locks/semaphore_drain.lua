-- Sets a semaphore's count to zero, and returns what it was.
-- KEYS: the semaphore and the receipt. ARGV[1]: the receipt's mode.
--# include executor/receipt.lua
--# include locks/semaphore_count.lua
return once(function()
  local count = read_count()
  shift_count(-count)
  return count
end)
