-- Adds all of ARGV to the set KEYS[1] and returns 1, or returns 0 if any is a member already.
--# include collections/in_parts.lua
for _, member in ipairs(ARGV) do
  if redis.call('sismember', KEYS[1], member) == 1 then
    return 0
  end
end
in_parts('sadd', KEYS[1], ARGV, 1)
return 1
