-- Reads the values of every key. They are in the slot of the index, KEYS[1], which alone knows them.
-- ARGV: set or list, what their names begin with, the step, and for find a value.
--   size  returns the number of values
--   find  returns 1 if any key has the value, else 0
--# include collections/multimap_values.lua
local total = 0
for _, hash in ipairs(redis.call('hvals', KEYS[1])) do
  local values = ARGV[2] .. hash
  if ARGV[3] == 'size' then
    total = total + count(values)
  elseif is_set and redis.call('sismember', values, ARGV[4]) == 1
      or not is_set and redis.call('lpos', values, ARGV[4]) then
    return 1
  end
end
return total
