-- The free permits of the semaphore in KEYS[1], which has none if it is absent.
local function read_count()
  local text = redis.call('get', KEYS[1]) or '0'
  if not string.find(text, '^%-?%d+$') then
    error('WRONGTYPE the key does not hold a number of permits')
  end
  return tonumber(text)
end

-- Adds to the count. Unlike SET, this keeps its expiry.
local function shift_count(change)
  if change ~= 0 then
    redis.call('incrby', KEYS[1], string.format('%d', change))
  end
end

-- Java wakes as many waiters as the message says. Returns how many clients were told, if it told.
local function announce(publish, channel, count)
  if count > 0 then
    return tonumber(redis.pcall(publish, channel, string.format('%d', count))) or 0
  end
end
