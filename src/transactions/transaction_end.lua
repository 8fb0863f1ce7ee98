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
local publish = next_arg()
--# include transactions/transaction_stores.lua

local function parse_write(object)
  local letters = next_arg()
  local expects, action = string.sub(letters, 1, 1), string.sub(letters, 2)
  local write = { object = object, key = next_arg(), checked = expects ~= '*' }
  write.expected = expects == '=' and next_arg()
  write.value = action ~= '-' and next_arg()
  if action == 't' then
    write.ttl = tonumber(next_arg())
    write.idle = tonumber(next_arg())
  elseif action == '+' then
    write.ttl, write.idle = 0, 0
  end
  return write
end

local function parse()
  local step = { verb = next_arg(), receipt = next_key(), locks = {}, channels = {}, objects = {} }
  step.owner = next_arg()
  for i = 1, tonumber(next_arg()) do
    step.locks[i], step.channels[i] = next_key(), next_arg()
  end
  for store in next_arg do
    if store == '.' then
      break
    end
    local object = next_object(store)
    step.objects[#step.objects + 1] = object
    for _ = 1, tonumber(next_arg()) do
      step[#step + 1] = parse_write(object)
    end
  end
  return step
end

-- A script does not roll back, so whatever could stop a write is found here.
local function judge(step)
  for i, lock in ipairs(step.locks) do
    if redis.call('hexists', lock, step.owner) == 0 then
      return -i
    end
  end
  for _, object in ipairs(step.objects) do
    if object.channel and not may_announce(publish, object.channel) then
      error(not_allowed)
    end
    for key, wanted in pairs(object.types) do
      local found = redis.call('type', key).ok
      if found ~= wanted and found ~= 'none' then
        error({ err = 'WRONGTYPE the key holds another kind of object' })
      end
    end
  end
  for i, write in ipairs(step) do
    local found = (write.checked or write.object.guarded) and write.object.get(write.key)
    if write.checked and found ~= write.expected then
      return i
    end
  end
  return 0
end

local function free(step)
  for i, lock in ipairs(step.locks) do
    if redis.pcall('hdel', lock, step.owner) == 1 then
      redis.pcall(publish, step.channels[i], '0')
    end
  end
end

local function commit(step)
  local verdict = judge(step)
  -- A full server, or a replica, refuses a script's first write only. So this one comes first.
  if not redis.call('set', step.receipt, verdict, 'px', '300000', 'nx') then
    return tonumber(redis.call('get', step.receipt))
  end
  if verdict == 0 then
    for _, write in ipairs(step) do
      if write.value then
        write.object.put(write.key, write.value, write.ttl, write.idle)
      else
        write.object.remove(write.key)
      end
    end
    for _, object in ipairs(step.objects) do
      if object.announce then
        object.announce()
      end
    end
  end
  free(step)
  return verdict
end

return each_step(parse, function(step)
  if step.verb == 'commit' then
    return commit(step)
  elseif step.verb == 'check' then
    return judge(step)
  end
  free(step)
  if step.verb == 'bury' then
    redis.call('set', step.receipt, '-1', 'px', '300000', 'nx')
  end
  return 0
end)
