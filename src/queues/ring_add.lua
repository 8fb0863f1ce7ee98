-- A ring buffer's add.
--# include queues/capacity.lua

-- Drops the oldest elements of a list of `length` that exceed the capacity.
local function ring_trim(list, length, capacity)
  if length > capacity then
    redis.call('ltrim', list, length - capacity, -1)
  end
end

-- Appends words[first] and those that follow, at least one. Returns how many, or false if the
-- capacity has not been set.
local function ring_add(list, capacity_key, words, first)
  local capacity = read_capacity(capacity_key)
  if not capacity then
    return false
  end
  ring_trim(list, push_words('rpush', list, capacity_key, words, first, #words), capacity)
  return #words - first + 1
end
