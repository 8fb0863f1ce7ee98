-- What the queues with a capacity have in common. Each keeps a number in a key beside its list.

local no_capacity = 'NOTCONFIGURED the capacity is not set; call try_set_capacity first'

-- The number, or false if the capacity has not been set.
local function read_capacity(key)
  local text = redis.call('get', key)
  if text and not string.find(text, '^%-?%d+$') then
    error('WRONGTYPE the key does not hold a capacity')
  end
  return text and tonumber(text)
end

-- Makes a key that has just been created expire with the other. An emptied list forgets its expiry.
local function inherit_expiry(key, other)
  local ttl = redis.call('pttl', other)
  if ttl >= 0 then
    redis.call('pexpire', key, string.format('%d', math.max(ttl, 1)))
  end
end

-- Pushes words[first] to words[last], at least one, with rpush or lpush. Returns the new length.
local function push_words(push, list, capacity_key, words, first, last)
  local length
  for i = first, last, 1000 do
    length = redis.call(push, list, unpack(words, i, math.min(i + 999, last)))
  end
  if length == last - first + 1 then
    inherit_expiry(list, capacity_key)
  end
  return length
end
