-- Extends the leases of received messages. KEYS: the claims, the leases.
-- ARGV: a ticket and milliseconds for each. Returns for each 1, or 0 if it is no longer claimed.
--# include queues/reliable/reliable_claims.lua
-- A full server refuses only a script's first write. No claim has this name.
redis.call('hdel', KEYS[1], '')
local claims, answers = open_claims(KEYS[1], KEYS[2]), {}
for i = 1, #ARGV, 2 do
  local id = claims.strike(ARGV[i])
  if id then
    claims.grant(ARGV[i], {id}, ARGV[i + 1])
  end
  answers[#answers + 1] = id and 1 or 0
end
claims.commit()
return answers
