-- Inserts into a sorted list.
--# include collections/in_parts.lua
--# include queues/priority/priority_order.lua

-- Inserts ascending elements, each behind as many of the list's elements as its position says.
-- LINSERT walks from the head every time, so where that costs more the tail is written anew.
local function place(list, length, elements, positions)
  local steps_per_call, steps_per_rewrite = 50, 16
  local first, steps = positions[1], 0
  if first == length then
    return in_parts('rpush', list, elements, 1)
  end
  for i, position in ipairs(positions) do
    steps = steps + steps_per_call + (position < length and position + i or 0)
  end

  if steps <= (length - first + #elements) * steps_per_rewrite then
    for i, element in ipairs(elements) do
      if positions[i] == length then
        redis.call('rpush', list, element)
      else
        local successor = redis.call('lindex', list, positions[i] + i - 1)
        redis.call('linsert', list, 'before', successor, element)
      end
    end
    return
  end

  local tail, merged, kept = redis.call('lrange', list, first, -1), {}, 0
  for i = 1, #elements + 1 do
    while first + kept < (positions[i] or length) do
      kept = kept + 1
      merged[kept + i - 1] = tail[kept]
    end
    merged[kept + i] = elements[i]
  end
  -- This way the list is never empty, and so keeps its expiry.
  redis.call('lset', list, first, merged[1])
  redis.call('ltrim', list, 0, first)
  in_parts('rpush', list, merged, 2)
end

-- Inserts words[first] and all that follow, in the named order. Returns an error reply if it has
-- inserted nothing. `comparator` is the key in which Java names another order.
local function insert_naturally(list, comparator, order, words, first)
  if redis.call('exists', comparator) == 1 then
    return redis.error_reply('NOTCONFIGURED Java has set a comparator; ' ..
      'open the queue with one that gives the same order')
  end
  local function unreadable()
    return redis.error_reply('UNDECODABLE an element cannot be ordered as ' .. order ..
      '; use one type and codec for the queue')
  end
  local key_of, less = natural_order(order)
  local elements, keys = {}, {}
  for i = first, #words do
    elements[i - first + 1], keys[words[i]] = words[i], key_of(words[i])
    if not keys[words[i]] then
      return unreadable()
    end
  end
  table.sort(elements, function(a, b) return less(keys[a], keys[b]) end)

  local length, probed, positions = redis.call('llen', list), {}, {}
  for i, element in ipairs(elements) do
    local key, low, high = keys[element], 0, length
    while low < high do
      local middle = math.floor((low + high) / 2)
      probed[middle] = probed[middle] or key_of(redis.call('lindex', list, middle))
      if not probed[middle] then
        return unreadable()
      elseif less(key, probed[middle]) then
        high = middle
      else
        low = middle + 1
      end
    end
    positions[i] = low
  end
  place(list, length, elements, positions)
end

-- Inserts ascending elements into a gap that a client has found, and returns whether it was still
-- there. words[at] and the next three give its position then, '1' if it was the list's end, its
-- predecessor and its successor. Other changes move it, and a pop may take its predecessor.
local function insert_between(list, words, at, elements)
  local seen_at, predecessor, successor = tonumber(words[at]), words[at + 2], words[at + 3]
  local length, position = redis.call('llen', list), seen_at
  if words[at + 1] == '1' then
    position = length
  elseif redis.call('lindex', list, position) ~= successor then
    position = redis.call('lpos', list, successor)
  end
  if not position or position > 0 and
      (seen_at == 0 or redis.call('lindex', list, position - 1) ~= predecessor) then
    return false
  end
  local positions = {}
  for i = 1, #elements do
    positions[i] = position
  end
  place(list, length, elements, positions)
  return true
end
