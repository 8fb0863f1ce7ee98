-- The server's clock in microseconds. It rises with each reading, so that order is kept.
local last_reading
local function microseconds()
  if not last_reading then
    local time = redis.call('time')
    last_reading = time[1] * 1000000 + time[2]
  end
  last_reading = last_reading + 1
  return last_reading
end

-- Who has which received message. A claim is a list of ids under one lease, so that a lease costs
-- a message next to nothing. A ticket is a claim's name and a mark for the place in its list,
-- until a renewal moves the message to a claim of its own, which is named after the ticket.
local claim_size, before_first_mark = 64, 62
local function open_claims(claims_key, leases_key)
  local claims, open = {}, {}
  local sub, byte = string.sub, string.byte

  -- A settled message leaves false in its place. Changes to the list are saved by commit.
  local function ids_of(name)
    local ids = open[name]
    if not ids then
      local packed = redis.call('hget', claims_key, name)
      ids = packed and cmsgpack.unpack(packed) or {}
      open[name] = ids
    end
    return ids
  end
  claims.ids_of = ids_of

  function claims.grant(name, ids, milliseconds)
    open[name] = ids
    redis.call('zadd', leases_key, microseconds() + milliseconds * 1000, name)
  end

  -- Uses up a ticket. Returns its message's id, or nil if it is no longer good.
  function claims.strike(ticket)
    local name, place = sub(ticket, 1, -2), byte(ticket, -1) - before_first_mark
    local ids = open[name] or ids_of(name)
    if not ids[place] then
      ids, place = ids_of(ticket), 1
    end
    local id = ids[place]
    if id then
      ids[place] = false
      return id
    end
  end

  -- Voids the ticket of a message. Returns whether it had one.
  function claims.revoke(id)
    local all = redis.call('hgetall', claims_key)
    for i = 1, #all, 2 do
      local ids = string.find(all[i + 1], id, 1, true) and ids_of(all[i]) or {}
      for place = 1, #ids do
        if ids[place] == id then
          ids[place] = false
          return true
        end
      end
    end
    return false
  end

  -- Deletes last, so that a renewal never empties a key, which a migrating slot would not allow.
  function claims.commit()
    local spent = {}
    for name, ids in pairs(open) do
      local place = #ids
      while ids[place] == false do
        place = place - 1
      end
      if place > 0 then
        redis.call('hset', claims_key, name, cmsgpack.pack(ids))
      else
        spent[#spent + 1] = name
      end
    end
    for _, name in ipairs(spent) do
      redis.call('hdel', claims_key, name)
      redis.call('zrem', leases_key, name)
    end
    open = {}
  end

  return claims
end
