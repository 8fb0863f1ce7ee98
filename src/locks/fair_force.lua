-- Frees a fair lock whoever holds it. Returns 1 if it was held.
--# include locks/fair_queue.lua
if call('hlen', lock) == 0 then
  return 0
end
call('del', lock)
summon(first_alive())
return 1
