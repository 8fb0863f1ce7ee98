-- Tells a queue's waiting consumers to look again. The channel is named after its ready list.
-- An ACL that forbids it must not fail a script that has written.
local function announce(verb, ready_key)
  redis.pcall(verb, ready_key, '')
end
