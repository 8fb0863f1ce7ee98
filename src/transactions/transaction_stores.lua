-- The objects that a transaction can hold. It needs transaction_steps.lua, and `publish`.
-- An object comes as its key and the name of its store, and then whatever that store takes. It has:
--   types                          the type of each of its keys
--   get(key)                       an entry's value, or false
--   put(key, value, ttl, idle)     where 0 is no limit, and false keeps the entry's
--   remove(key)
--   guarded                        whether a write could fail on an entry that `get` fails on
--   announce(), refusal()          how it tells of its writes, and the error if it may not
local function new_map(name)
  return {
    types = { [name] = 'hash' },
    get = function(key) return call('hget', name, key) end,
    put = function(key, value) call('hset', name, key, value) end,
    remove = function(key) call('hdel', name, key) end,
  }
end

local maps, others = {}, nil

local function next_object()
  k, a = k + 1, a + 1
  local name, store = KEYS[k], ARGV[a]
  if store == 'map' then
    maps[name] = maps[name] or new_map(name)
    return maps[name]
  end
  -- Defining functions takes time in every run, so these wait until they are needed.
  if not others then
--# include transactions/transaction_other_stores.lua
    others = stores
  end
  return others[store](name)
end
