-- Deletes, expires or renames a local cached map, and tells its caches to start afresh.
-- ARGV[1..3]: the publish verb, the channel and the message.
-- ARGV[4]: for a rename, the new name's channel; else empty.
-- KEYS and the rest of ARGV are those of the script that does the work.
local function on_each_key(ARGV)
--# include object/each_key.lua
end
local function rename(ARGV)
--# include object/rename.lua
end

-- The messages go first: they are harmless alone, and a user may be forbidden to send them.
redis.call(ARGV[1], ARGV[2], ARGV[3])
if ARGV[4] == '' then
  return on_each_key({unpack(ARGV, 5)})
end
redis.call(ARGV[1], ARGV[4], ARGV[3])
return rename({ARGV[5]})
