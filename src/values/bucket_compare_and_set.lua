-- Replaces or deletes a value that is as expected.
-- KEYS[1]: the bucket. ARGV[1]: absent, or equal to ARGV[2]. Then what bucket_write.lua takes.
-- Returns 1 if it was as expected, else 0.
--# include values/bucket_write.lua
if redis.call('get', KEYS[1]) ~= (ARGV[1] == 'equal' and ARGV[2]) then
  return 0
end
write(3)
return 1
