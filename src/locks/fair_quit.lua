-- Ends an owner's hold on a fair lock, or its wait. It may be repeated.
-- KEYS[5], if given: a tombstone, which then refuses the owner's late take. ARGV[3]: the owner.
-- Returns 1 if the owner held the lock.
--# include locks/fair_queue.lua
local owner = ARGV[3]

local held = call('hdel', lock, owner)
if held == 1 or (leave(owner) and call('exists', lock) == 0) then
  summon(first_alive())
end
if KEYS[5] then
  call('set', KEYS[5], '1', 'px', '300000')
end
return held
