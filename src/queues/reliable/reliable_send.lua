-- Adds messages that have new ids, and no delay or priority.
-- KEYS: the messages, the ready list, the receipt. ARGV: the mode, the verb, then an id and a record
-- for each. Returns 1.
--# include executor/receipt.lua
--# include collections/in_parts.lua
--# include queues/reliable/reliable_announce.lua
return (once(function()
  local ids, arguments = {}, ARGV
  for i = 1, #arguments / 2 - 1 do
    ids[i] = arguments[2 * i + 1]
  end
  local was_empty = redis.call('llen', KEYS[2]) == 0
  in_parts('hset', KEYS[1], arguments, 3)
  in_parts('rpush', KEYS[2], ids, 1)
  if was_empty then
    announce(ARGV[2], KEYS[2])
  end
  return 1
end))
