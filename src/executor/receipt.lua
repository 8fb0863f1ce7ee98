-- Runs an action at most once, however many copies of the request arrive.
-- The last key is the receipt. ARGV[1] is the mode: first, again or recover.
-- The action returns false, having changed nothing, or a value for the caller.
-- Returns that value, and then the same in MessagePack.
local function once(action)
  local receipt, mode = KEYS[#KEYS], ARGV[1]
  local stored = redis.call('get', receipt)
  if stored then
    return cmsgpack.unpack(stored), stored
  end
  -- A full server would refuse to set the receipt as a script's first write.
  if mode == 'recover' then
    redis.call('del', receipt)
  end
  local answer = mode ~= 'recover' and action()
  if answer or mode ~= 'first' then
    stored = cmsgpack.pack(answer)
    redis.call('set', receipt, stored, 'px', '300000')
  end
  return answer, stored
end
