-- Changes a score in the sorted set KEYS[1], and returns the member's rank.
-- ARGV: zadd or zincrby, zrank or zrevrank, the number, the member.
redis.call(ARGV[1], KEYS[1], ARGV[3], ARGV[4])
return redis.call(ARGV[2], KEYS[1], ARGV[4])
