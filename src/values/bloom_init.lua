-- Sets up a Bloom filter, unless it is.
-- KEYS: the bits and the config. ARGV: the config's four values. Returns 1 if it did, else 0.
if redis.call('exists', KEYS[2]) == 1 then
  return 0
end
-- The bits exist from the start, so that an expiry or a new name covers both keys.
redis.call('append', KEYS[1], '')
redis.call('hset', KEYS[2], 'size', ARGV[1], 'hashIterations', ARGV[2],
           'expectedInsertions', ARGV[3], 'falseProbability', ARGV[4])
return 1
