-- Sets up an id generator. Each key keeps a value that it has.
-- KEYS and ARGV: the next id, and the size of a block.
-- Returns 1 if both were set, else 0.
return redis.call('setnx', KEYS[1], ARGV[1]) * redis.call('setnx', KEYS[2], ARGV[2])
