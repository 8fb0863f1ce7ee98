-- Reads a Bloom filter's config.
-- KEYS: the bits and the config. ARGV[1], if there: also count the set bits.
-- Returns the config's four values, and that count.
--# include values/bloom_shape.lua
local given = redis.call('hmget', KEYS[2], 'expectedInsertions', 'falseProbability')
return {size, iterations, given[1], given[2], ARGV[1] and redis.call('bitcount', KEYS[1])}
