-- Commits and rolls back transactions. Every step may be repeated.
-- ARGV[1] is the publish command. Then come the steps:
--   VERB OWNER COUNT CHANNEL... [OBJECT COUNT WRITE...]... .     receipt, locks, the objects' keys
-- The verbs:
--   check    gives the verdict: 0, or -N if the Nth lock is lost, or N if the Nth write conflicts
--   commit   writes if the verdict is 0, frees the locks, and keeps the verdict in the receipt
--   free     frees the locks
--   bury     as free, and leaves a receipt that refuses late requests
-- A WRITE is two letters, the entry's key, and the arguments of each letter.
--   The entry must be:  * anything    ! absent       = VALUE
--   It is then:         - removed     + VALUE        ~ VALUE, with its old limits    t VALUE TTL IDLE
--# include transactions/transaction_steps.lua
local publish, try = ARGV[1], redis.pcall

-- The step at hand. Its locks follow KEYS[locks_at], and their channels ARGV[channels_at].
local receipt, owner, locks, locks_at, channels_at

-- Its writes are handled by three functions. One reads them. One gives the place of the first that
-- conflicts, or 0, and raises whatever else could stop one, because a script does not roll back.
-- The last applies them.
--# include transactions/transaction_end_map.lua

-- Defining functions takes time in every run, so these wait until they are needed.
local function any_objects()
--# include transactions/transaction_end_any.lua
  return parse, conflict, apply
end

local function lost_lock()
  for i = 1, locks do
    if call('hexists', KEYS[locks_at + i], owner) == 0 then
      return -i
    end
  end
end

-- Frees the locks, and gives what lost_lock would have.
local freed_by = {}
local function free()
  local lost
  for i = 1, locks do
    local lock = KEYS[locks_at + i]
    if try('hdel', lock, owner) == 1 then
      freed_by[lock] = locks_at
      try(publish, ARGV[channels_at + i], '0')
    elseif freed_by[lock] ~= locks_at then -- entries of the maps N and {N} share their locks
      lost = lost or -i
    end
  end
  return lost
end

local function commit(conflict, apply)
  local judged, verdict = pcall(conflict)
  if not judged then
    -- A late copy has no locks, and must get as far as the receipt.
    verdict = lost_lock() or error(verdict, 0)
  end
  -- A full server, or a replica, refuses a script's first write only. So this one comes first.
  if not call('set', receipt, verdict == 0 and '0' or verdict, 'px', '300000', 'nx') then
    return tonumber(call('get', receipt))
  end
  -- Nobody can take the locks before the script ends, so freeing them is also their check.
  local lost = free()
  if lost then
    call('set', receipt, lost, 'keepttl')
  elseif verdict == 0 then
    apply()
  end
  return lost or verdict
end

local function run(verb, conflict, apply)
  if verb == 'commit' then
    return commit(conflict, apply)
  elseif verb == 'check' then
    return lost_lock() or conflict()
  end
  free()
  if verb == 'bury' then
    call('set', receipt, '-1', 'px', '300000', 'nx')
  end
  return 0
end

local parse_any, any_conflict, apply_any
return run_steps(2, function(first)
  receipt, owner, locks = KEYS[k + 1], ARGV[first + 1], ARGV[first + 2] + 0
  locks_at, channels_at = k + 1, first + 2
  k, a = locks_at + locks, channels_at + locks
  if ARGV[a + 1] == '.' or parse_map() then
    return a + 2, pcall(run, ARGV[first], map_conflict, apply_map)
  end
  if not parse_any then
    parse_any, any_conflict, apply_any = any_objects()
  end
  parse_any()
  return a + 2, pcall(run, ARGV[first], any_conflict, apply_any)
end)
