-- Takes and frees holds of one read-write lock. Every step may be repeated.
-- KEYS: the lock, a waiting writer's claim, the tombstones. ARGV: the publish command, the channel,
-- what the readers' hold keys begin with, the claim's lifetime, and then the steps:
--   read OWNER LEASE WRITER     WRITER, if not empty, is a write hold that lets this reader in
--   write OWNER LEASE CLAIMANT  CLAIMANT, if not empty, keeps new readers out after a refusal
--   free OWNER - -
--   bury OWNER - -              as free; OWNER's late request is then refused
--   withdraw CLAIMANT - -
-- Each answers as share.hpp describes. A free lock has a room of 2^32, and a reader takes 1.
--# include locks/server_time.lua
--# include locks/tombstones.lua
local lock, claim, everything = KEYS[1], KEYS[2], 2 ^ 32
local mode = redis.call('hget', lock, 'mode') or redis.call('exists', lock) == 1 and 'foreign'
local unsettled, told = false, nil

local function hold_key(reader, entry)
  return ARGV[3] .. reader .. ':rwlock_timeout:' .. entry
end

local function is_writer(owner)
  return string.sub(owner, -6) == ':write'
end

local function holds(owner)
  return mode and redis.call('hexists', lock, owner) == 1
end

-- Java's readers have a hold key for each time that they have entered.
local function lease_left(reader, entries)
  local longest = 0
  for entry = 1, entries do
    longest = math.max(longest, redis.call('pttl', hold_key(reader, entry)))
  end
  return longest
end

-- After releases: drops dead readers, and fits the lock's mode and expiry to the holds that are left.
local function settle()
  unsettled = false
  local fields, longest = redis.call('hgetall', lock), 0
  for i = 1, #fields, 2 do
    local owner = fields[i]
    if is_writer(owner) then
      return
    elseif owner ~= 'mode' then
      local left = lease_left(owner, tonumber(fields[i + 1]))
      if left == 0 then
        redis.call('hdel', lock, owner)
      end
      longest = math.max(longest, left)
    end
  end
  -- A 1 wakes all of a Java client's waiters, and a 0 one of them.
  local message = mode == 'write' and '1' or longest == 0 and '0'
  if longest == 0 then
    redis.call('del', lock)
  else
    redis.call('hset', lock, 'mode', 'read')
    redis.call('pexpire', lock, string.format('%d', longest))
  end
  mode = longest > 0 and 'read'
  if message then
    told = tonumber(redis.pcall(ARGV[1], ARGV[2], message)) or 0
  end
end

local function grant(side, owner, lease)
  local was_free = not mode
  mode = mode or side
  redis.call('hset', lock, 'mode', mode, owner, '1')
  if was_free or redis.call('pttl', lock) < tonumber(lease) then
    redis.call('pexpire', lock, lease)
  end
end

-- A step returns true, or false, or for a refusal the key that is in the way.
local steps = {}

function steps.read(owner, lease, writer)
  if mode and mode ~= 'read' then
    if writer == '' or not holds(writer) then
      return lock
    end
  elseif redis.call('exists', claim) == 1 then
    return claim
  end
  grant('read', owner, lease)
  redis.call('set', hold_key(owner, 1), '1', 'px', lease)
  return true
end

function steps.write(owner, lease, claimant)
  if mode then
    if mode == 'read' and claimant ~= '' then
      redis.call('set', claim, claimant, 'px', ARGV[4])
    end
    return lock
  end
  grant('write', owner, lease)
  redis.call('del', claim)
  return true
end

function steps.free(owner)
  local held = redis.call('hdel', lock, owner) == 1
  unsettled = unsettled or held
  return held and (is_writer(owner) or redis.call('del', hold_key(owner, 1)) == 1)
end

function steps.bury(owner)
  bury(owner)
  return steps.free(owner)
end

function steps.withdraw(claimant)
  if redis.call('get', claim) == claimant then
    redis.call('del', claim)
    redis.pcall(ARGV[1], ARGV[2], '1')
  end
  return true
end

local answers = {}
for a = 5, #ARGV, 4 do
  local step, owner = ARGV[a], ARGV[a + 1]
  local takes = step == 'read' or step == 'write'
  if takes and unsettled and (step == 'write' or mode ~= 'read') then
    settle()
  end
  local outcome = takes and (holds(owner) or buried(owner) and lock)
    or steps[step](owner, ARGV[a + 2], ARGV[a + 3])
  local refused = type(outcome) == 'string'
  answers[#answers + 1] = refused and { 0, 0, redis.call('pttl', outcome) }
    or { outcome and 1 or 0, false, -1 }
end
if unsettled then
  settle()
end
local room = not mode and everything or mode == 'read' and everything - 1 or 0
for _, answer in ipairs(answers) do
  answer[2], answer[4] = answer[2] or room, told
end
return answers
