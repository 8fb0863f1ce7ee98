-- Moves a multimap to another name. KEYS: the index, and the same under the new name.
-- ARGV: what the names of the values begin with, now and then; replace or keep what is there.
-- Returns 1, or 0 if the new name is taken and kept.
--# include collections/multimap_names.lua
local moving = hashes_in(KEYS[1], ARGV[1])
if #moving == 0 then
  return redis.error_reply('BADARG there is nothing to rename')
elseif ARGV[3] == 'keep' and redis.call('exists', KEYS[2]) == 1 then
  return 0
elseif KEYS[1] == KEYS[2] then
  return 1
end
-- While the slot migrates an absent key is an error, which must come before the first write.
local replaced = {}
for _, hash in ipairs(moving) do
  redis.call('exists', ARGV[2] .. hash)
  replaced[hash] = true
end
if redis.call('type', KEYS[2]).ok == 'hash' and ARGV[1] ~= ARGV[2] then
  for _, hash in ipairs(hashes_in(KEYS[2], ARGV[2])) do
    if not replaced[hash] then
      redis.call('unlink', ARGV[2] .. hash)
    end
  end
end
for _, hash in ipairs(moving) do
  if redis.call('exists', ARGV[1] .. hash) == 1 then
    redis.call('rename', ARGV[1] .. hash, ARGV[2] .. hash)
  else
    redis.call('unlink', ARGV[2] .. hash)
  end
end
redis.call('rename', KEYS[1], KEYS[2])
return 1
