-- A bounded queue's add. Its counter holds the room that is left.
--# include queues/capacity.lua

-- Appends words[first] and those that follow, as many as fit; with `whole`, all or none.
-- Returns how many it added and the room left, or false if the capacity has not been set.
local function bounded_add(list, counter, words, first, whole)
  local room, offered = read_capacity(counter), #words - first + 1
  if not room then
    return false
  end
  local count = math.min(offered, room)
  if count <= 0 or (whole and count < offered) then
    return 0, room
  end
  push_words('rpush', list, counter, words, first, first + count - 1)
  return count, redis.call('decrby', counter, count)
end
