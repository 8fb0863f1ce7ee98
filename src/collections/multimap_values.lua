-- The commands for the values of one key. ARGV[1] says whether they are a set or a list.
local is_set = ARGV[1] == 'set'

local function count(values)
  return redis.call(is_set and 'scard' or 'llen', values)
end
