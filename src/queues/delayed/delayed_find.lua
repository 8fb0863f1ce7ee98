-- Looks for elements. ARGV: 'contains', 'remove' (the first match) or 'remove_all', then the
-- elements. Returns whether all are there, or the number removed.
--# include queues/delayed/delayed_lib.lua
local action, sought, missing, found = ARGV[1], {}, 0, {}
for i = 2, #ARGV do
  missing, sought[ARGV[i]] = missing + (sought[ARGV[i]] and 0 or 1), true
end

local page = 500
for first = 0, redis.call('llen', offered) - 1, page do
  for _, member in ipairs(redis.call('lrange', offered, first, first + page - 1)) do
    local element = element_of(member)
    if sought[element] then
      found[#found + 1] = member
      if action ~= 'remove_all' then
        missing, sought[element] = missing - 1, nil
      end
    end
  end
  if missing == 0 then
    break
  end
end

if action == 'contains' then
  return missing == 0 and 1 or 0
end
for _, member in ipairs(found) do
  redis.call('zrem', schedule, member)
  redis.call('lrem', offered, 1, member)
end
return #found
