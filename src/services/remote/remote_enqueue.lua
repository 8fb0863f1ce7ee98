-- Queues requests. KEYS: the list of ids, the hash of requests, the receipt.
-- ARGV: the mode, rpush for new requests or lpush for those given back, then each id and request.
--# include executor/receipt.lua
return once(function()
  -- A full server refuses only a script's first write, and what is given back must not be lost.
  if ARGV[2] == 'lpush' then
    redis.call('del', KEYS[3])
  end
  local ids = {}
  for i = 3, #ARGV, 2 do
    ids[#ids + 1] = ARGV[i]
  end
  redis.call(ARGV[2], KEYS[1], unpack(ids))
  return redis.call('hset', KEYS[2], unpack(ARGV, 3))
end)
