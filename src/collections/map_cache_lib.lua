--# include collections/expiry_lib.lua

-- The entries of an RMapCache. Each function takes the cache that map_cache.open returns.
-- A `ttl` or `idle` is a number of milliseconds, or 0 for no limit.
local map_cache = {foreign = 'WRONGTYPE the hash is no map cache'}

-- keys[first] and the next four are the hash, then the side keys in the order of its Kind.
-- `publish` is the command that sends events, which only changes need.
function map_cache.open(keys, first, publish)
  local options = redis.call('hmget', keys[first + 4], 'max-size', 'mode', 'has-listeners')
  local max_size = tonumber(options[1]) or 0
  return {
    hash = keys[first], timeouts = keys[first + 1], idles = keys[first + 2], uses = keys[first + 3],
    max_size = max_size > 0 and max_size, by_count = options[2] == 'LFU', heard = options[3],
    options = keys[first + 4], publish = publish, now = server_time(),
  }
end

-- Drops what the indexes say of a hash that is gone, and returns whether it is.
-- Call it once before putting entries.
function map_cache.tidy(cache, sweeping)
  if redis.call('hlen', cache.hash) > 0 then
    return false
  end
  redis.call('unlink', cache.timeouts, cache.idles, cache.uses)
  -- The new hash will have no expiry, and its settings must last as long.
  if not sweeping then
    redis.call('persist', cache.options)
  end
  return true
end

-- Only the header is packed: struct.pack is slow with long strings.
function map_cache.pack(value, idle)
  return struct.pack('<dL', idle, #value) .. value
end

-- The value and the idle limit in what the hash holds; nil for an entry of a plain map.
function map_cache.unpack(stored)
  local idle, size = -1, nil
  if #stored >= 16 then
    idle, size = struct.unpack('<dL', stored)
  end
  return size == #stored - 16 and string.sub(stored, 17) or nil, idle
end

function map_cache.announce(cache, event, key, value, old)
  if cache.heard or event == 'expired' then
    -- A channel is named like a side key.
    cache[event] = cache[event] or
      string.gsub(cache.timeouts, 'redisson__timeout__set', 'redisson_map_cache_' .. event, 1)
    -- Scripts do not roll back, so an ACL that forbids the channel must not stop one midway.
    redis.pcall(cache.publish, cache[event], blob(key) .. blob(value) .. (old and blob(old) or ''))
  end
end

-- The nearer of the entry's deadlines, or math.huge.
function map_cache.deadline(cache, key, idle)
  return math.min(tonumber(redis.call('zscore', cache.timeouts, key)) or math.huge,
                  idle ~= 0 and tonumber(redis.call('zscore', cache.idles, key)) or math.huge)
end

-- The live value and idle limit in `stored`, the hash's bytes for `key`; else false.
-- An entry of a plain map is an error. If `apart`, because that must not fail the calls that are
-- merged with this one, it gives nil.
function map_cache.live(cache, key, stored, apart)
  if not stored then
    return false
  end
  -- Sweeps are prompt, so mostly nothing is overdue and no deadline needs looking up.
  if cache.overdue == nil then
    cache.overdue = #due_members(cache.timeouts, cache.now, 1) > 0 or
                    #due_members(cache.idles, cache.now, 1) > 0
  end
  local value, idle = map_cache.unpack(stored)
  if not value and not apart then
    error(map_cache.foreign, 0) -- Redis 6.2 cannot report a table
  elseif value and cache.overdue and map_cache.deadline(cache, key, idle) <= cache.now then
    return false
  end
  return value, idle
end

-- The key's live value and idle limit, or false. Changes nothing.
function map_cache.peek(cache, key, apart)
  return map_cache.live(cache, key, redis.call('hget', cache.hash, key), apart)
end

-- Restarts a live entry's idle time.
function map_cache.keep_awake(cache, key, idle)
  if idle ~= 0 then
    redis.call('zadd', cache.idles, cache.now + idle, key)
  end
end

-- Counts a use of an entry towards the size bound's choice of victims.
function map_cache.use(cache, key)
  if not cache.max_size then
    return
  elseif cache.by_count then
    redis.call('zincrby', cache.uses, 1, key)
  else
    -- Fractions keep the order of uses within one millisecond.
    if not cache.moment then
      local time = redis.call('time')
      cache.moment = time[1] * 1000 + time[2] / 1000
    end
    cache.moment = cache.moment + 0.001
    redis.call('zadd', cache.uses, cache.moment, key)
  end
end

-- Deletes up to SLICE keys without a word.
function map_cache.erase(cache, ...)
  redis.call('hdel', cache.hash, ...)
  redis.call('zrem', cache.timeouts, ...)
  redis.call('zrem', cache.idles, ...)
  redis.call('zrem', cache.uses, ...)
end

-- Deletes the keys, or the first of them if they are large, and announces `event` for each.
function map_cache.drop(cache, event, keys)
  local count, bytes = 0, 0
  while count < #keys and bytes < 1048576 do
    count = count + 1
    local stored = redis.call('hget', cache.hash, keys[count])
    if stored then
      bytes = bytes + #stored
      map_cache.announce(cache, event, keys[count], string.sub(stored, 17))
    end
  end
  if count > 0 then
    map_cache.erase(cache, unpack(keys, 1, count))
  end
  return count
end

-- Deletes up to `limit` expired entries, and returns whether there were any.
function map_cache.reap(cache, limit)
  local count = map_cache.drop(cache, 'expired', due_members(cache.timeouts, cache.now, limit))
  local idle = due_members(cache.idles, cache.now, limit - count)
  return count + map_cache.drop(cache, 'expired', idle) > 0
end

-- The least used key other than `spared`.
function map_cache.victim(cache, size, spared)
  -- Entries from before the bound was set have no score, and so are the least used of all.
  if redis.call('zcard', cache.uses) < size then
    for _, key in ipairs(redis.call('hrandfield', cache.hash, 16)) do
      if key ~= spared and not redis.call('zscore', cache.uses, key) then
        return key
      end
    end
  end
  local least = redis.call('zrange', cache.uses, 0, 1)
  return least[least[1] == spared and 2 or 1]
end

-- Deletes up to `limit` entries that exceed the bound, expired ones first.
function map_cache.trim(cache, limit, spared)
  for _ = 1, limit do
    local size = cache.max_size and redis.call('hlen', cache.hash)
    if not size or size <= cache.max_size then
      return
    end
    if not map_cache.reap(cache, 1) then
      map_cache.drop(cache, 'removed', {map_cache.victim(cache, size, spared)})
    end
  end
end

-- Writes an entry and both of its deadlines, without a word.
function map_cache.store(cache, key, value, ttl, idle)
  redis.call('hset', cache.hash, key, map_cache.pack(value, idle))
  for deadlines, limit in pairs({[cache.timeouts] = ttl, [cache.idles] = idle}) do
    if limit > 0 then
      redis.call('zadd', deadlines, cache.now + limit, key)
    else
      redis.call('zrem', deadlines, key)
    end
  end
end

-- Sets an entry and both of its limits. Returns the old live value, if any. Like a write in bulk,
-- it overwrites an entry of a plain map.
function map_cache.put(cache, key, value, ttl, idle)
  local stored = redis.call('hget', cache.hash, key)
  local old = map_cache.live(cache, key, stored, true)
  if stored and old == false then
    map_cache.drop(cache, 'expired', {key})
  end
  map_cache.store(cache, key, value, ttl, idle)
  map_cache.use(cache, key)
  if not old then
    map_cache.trim(cache, 2, key)
  end
  map_cache.announce(cache, old and 'updated' or 'created', key, value, old)
  return old
end

-- Sets the value of a live entry, which keeps its limits. Returns the old value, or false.
function map_cache.replace(cache, key, value)
  local old, idle = map_cache.peek(cache, key)
  if old then
    redis.call('hset', cache.hash, key, map_cache.pack(value, idle))
    map_cache.keep_awake(cache, key, idle)
    map_cache.use(cache, key)
    map_cache.announce(cache, 'updated', key, value, old)
  end
  return old
end

-- Removes a live entry. Returns its value, or false.
function map_cache.remove(cache, key)
  local old = map_cache.peek(cache, key)
  if old then
    map_cache.erase(cache, key)
    map_cache.announce(cache, 'removed', key, old)
  end
  return old
end
