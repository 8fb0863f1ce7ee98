-- Runs one command on the index, KEYS[1], and on the values of every key. Returns the index's answer.
-- ARGV: what the names of the values begin with, the command, then what follows its key.
--# include collections/multimap_names.lua
local hashes = hashes_in(KEYS[1], ARGV[1])
-- The index first, so that it never outlives what it lists.
local answer = redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))
for _, hash in ipairs(hashes) do
  redis.call(ARGV[2], ARGV[1] .. hash, unpack(ARGV, 3))
end
return answer
