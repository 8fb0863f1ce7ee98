-- Returns 1 if an entry of the map KEYS[1] has the value ARGV[1], else 0.
local cursor = '0'
repeat
  local page = redis.call('hscan', KEYS[1], cursor, 'count', '1000')
  for i = 2, #page[2], 2 do
    if page[2][i] == ARGV[1] then
      return 1
    end
  end
  cursor = page[1]
until cursor == '0'
return 0
