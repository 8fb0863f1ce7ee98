-- Takes a fair lock if it is the owner's turn. It may be repeated.
-- KEYS[5]: the owner's tombstone. ARGV[3..5]: the owner, the lease, and how long to keep the owner's
-- place if it is refused; 0 leaves the queue. ARGV[6], if given: the owner's ticket.
-- Returns 0 if granted, else the holder's time to live or -1.
--# include locks/fair_queue.lua
local owner, lease, patience = ARGV[3], ARGV[4], tonumber(ARGV[5])

if call('exists', KEYS[5]) == 1 then
  return -1
end
local left = call('pttl', lock)
local free = left == -2
if not free and call('hexists', lock, owner) == 1 then
  if left < tonumber(lease) then
    call('pexpire', lock, lease)
  end
  return 0
end

local first, pulse = first_alive(owner)
if free and (not first or first == owner) then
  call('hset', lock, owner, '1')
  call('pexpire', lock, lease)
  if first then
    remove(owner, 0)
  end
  return 0
end

if free then
  summon(first, pulse)
end
if patience > 0 then
  stay(owner, patience, math.max(left, 0), ARGV[6])
else
  leave(owner)
end
return left < 0 and -1 or math.max(left, 1)
