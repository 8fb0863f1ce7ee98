-- Runs one command on each of an object's keys.
-- KEYS: the main key, then the side keys. ARGV: the command, then what follows its key.
-- Returns the main key's answer.
for i = 2, #KEYS do
  redis.call(ARGV[1], KEYS[i], unpack(ARGV, 2))
end
return redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2))
