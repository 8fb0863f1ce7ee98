-- Moves an object, with its side keys, to another name.
-- KEYS: its keys, then the same keys under the new name. ARGV[1]: replace or keep what is there.
-- ARGV[2], if not 1: how many of its first keys are each enough for an object to exist.
-- Returns 1, or 0 if the new name is taken and kept.
local count, telling = #KEYS / 2, tonumber(ARGV[2] or 1)
if redis.call('exists', unpack(KEYS, 1, telling)) == 0 then
  return redis.error_reply('BADARG there is nothing to rename')
end
if ARGV[1] == 'keep' and redis.call('exists', unpack(KEYS, count + 1, count + telling)) > 0 then
  return 0
end
for i = 1, count do
  if redis.call('exists', KEYS[i]) == 1 then
    redis.call('rename', KEYS[i], KEYS[count + i])
  else
    redis.call('unlink', KEYS[count + i])
  end
end
return 1
