-- Runs one command on an object that exists while either of its two keys does.
-- KEYS: those keys. ARGV: the command, then what follows its key. Returns the greater answer.
return math.max(
  redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2)),
  redis.call(ARGV[1], KEYS[2], unpack(ARGV, 2))
)
