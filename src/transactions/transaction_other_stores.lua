-- The objects besides a plain map, by the name of their store. See transaction_stores.lua.
--# include collections/local_cache/local_announce.lua
local stores, caches = {}, nil

local function next_key()
  k = k + 1
  return KEYS[k]
end

local function next_arg()
  a = a + 1
  return ARGV[a]
end

-- On demand, because defining their functions takes as long as a small commit.
local function cache_libraries()
  if not caches then
--# include collections/map_cache_lib.lua
--# include collections/set_cache_lib.lua
    caches = { map_cache, set_cache }
  end
  return unpack(caches)
end

function stores.local_cached_map(name)
  local map = new_map(name)
  local channel, message, logged = next_arg(), next_arg(), next_arg()
  local log = logged ~= '' and next_key()
  if log then
    map.types[log] = 'zset'
  end
  map.refusal = function() return not may_announce(publish, channel) and not_allowed end
  map.announce = function() announce(publish, channel, message, log, logged) end
  return map
end

function stores.set(name)
  return {
    types = { [name] = 'set' },
    get = function(member) return call('sismember', name, member) == 1 and '' end,
    put = function(member) call('sadd', name, member) end,
    remove = function(member) call('srem', name, member) end,
  }
end

function stores.bucket(name)
  return {
    types = { [name] = 'string' },
    get = function() return call('get', name) end,
    put = function(_, value, ttl)
      call('set', name, value, unpack(not ttl and { 'keepttl' } or ttl > 0 and { 'px', ttl } or {}))
    end,
    remove = function() call('del', name) end,
  }
end

function stores.map_cache(name)
  local map_cache = cache_libraries()
  local keys = { name, next_key(), next_key(), next_key(), next_key() }
  local cache, tidied
  -- Not while parsing, where an error would fail every step.
  local function open()
    cache = cache or map_cache.open(keys, 1, publish)
    return cache
  end
  return {
    types = { [name] = 'hash', [keys[2]] = 'zset', [keys[3]] = 'zset', [keys[4]] = 'zset' },
    guarded = true,
    get = function(key) return (map_cache.peek(open(), key)) end,
    put = function(key, value, ttl, idle)
      if not tidied then
        map_cache.tidy(open())
        tidied = true
      end
      if ttl then
        map_cache.put(cache, key, value, ttl, idle)
      else
        map_cache.replace(cache, key, value)
      end
    end,
    remove = function(key) map_cache.remove(open(), key) end,
  }
end

function stores.set_cache(name)
  local _, set_cache = cache_libraries()
  local cache = set_cache.open(name, publish, next_arg())
  return {
    types = { [name] = 'zset' },
    get = function(member) return set_cache.contains(cache, member) and '' end,
    put = function(member, _, ttl) set_cache.add(cache, member, ttl) end,
    remove = function(member) set_cache.remove(cache, member) end,
  }
end
