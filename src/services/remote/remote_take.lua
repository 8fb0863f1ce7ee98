-- Takes the oldest requests. KEYS: the list of ids, the hash of requests, the receipt.
-- ARGV: the mode, the most to take.
-- Returns their ids and the requests, of which a withdrawn one is nil; or nil.
--# include executor/receipt.lua
return once(function()
  local ids = redis.call('lpop', KEYS[1], ARGV[2])
  if not ids then
    return false
  end
  local requests = redis.call('hmget', KEYS[2], unpack(ids))
  redis.call('hdel', KEYS[2], unpack(ids))
  return {ids, requests}
end)
