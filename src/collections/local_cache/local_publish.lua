-- Publishes on the server of KEYS[1]. ARGV: the verb, the channel and the message.
return redis.call(ARGV[1], ARGV[2], ARGV[3])
