-- Reads about a page of values, from one of KEYS after another.
-- ARGV: set or list, the cursor within the first, the size of a page.
-- Returns the cursor within the last that was read, or '0' at its end; then a list for each.
local cursor, room, lists = ARGV[2], tonumber(ARGV[3]), {}
for i, values in ipairs(KEYS) do
  if ARGV[1] == 'set' then
    cursor, lists[i] = unpack(redis.call('sscan', values, cursor, 'count', room))
  else
    lists[i] = redis.call('lrange', values, cursor, cursor + room - 1)
    cursor = #lists[i] == room and tostring(cursor + room) or '0'
  end
  room = room - #lists[i]
  if cursor ~= '0' or room <= 0 then
    break
  end
end
return {cursor, lists}
