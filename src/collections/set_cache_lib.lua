--# include collections/expiry_lib.lua

-- The members of an RSetCache. Each function takes the cache that set_cache.open returns.
local set_cache = {}

-- Only adding and sweeping need `publish` and `channel`, which announce expired members.
function set_cache.open(key, publish, channel)
  return {key = key, publish = publish, channel = channel, now = server_time()}
end

-- The member's deadline if it is live; else false, and whether it awaits a sweep.
function set_cache.deadline(cache, member)
  local deadline = tonumber(redis.call('zscore', cache.key, member))
  return deadline ~= nil and deadline > cache.now and deadline, deadline ~= nil
end

function set_cache.contains(cache, member)
  return set_cache.deadline(cache, member) ~= false
end

-- Adds a member or replaces its deadline; a `ttl` of 0 is none. Returns whether it is new.
function set_cache.add(cache, member, ttl)
  local live, stored = set_cache.deadline(cache, member)
  redis.call('zadd', cache.key, ttl > 0 and cache.now + ttl or NEVER - cache.now, member)
  if stored and not live then
    redis.pcall(cache.publish, cache.channel, blob(member))
  end
  return not live
end

-- Deletes up to SLICE expired members, and returns whether there were any.
function set_cache.reap(cache)
  local expired = due_members(cache.key, cache.now, SLICE)
  for _, member in ipairs(expired) do
    redis.pcall(cache.publish, cache.channel, blob(member))
  end
  return #expired > 0 and redis.call('zremrangebyrank', cache.key, 0, #expired - 1) > 0
end

-- Adds a member unless it is live. Returns whether it did.
function set_cache.add_if_absent(cache, member, ttl)
  return not set_cache.contains(cache, member) and set_cache.add(cache, member, ttl)
end

-- Removes a live member. Returns whether there was one.
function set_cache.remove(cache, member)
  return set_cache.contains(cache, member) and redis.call('zrem', cache.key, member) == 1
end
