-- Changes one candidate's record. Every step may be repeated.
-- KEYS[1]: the registry. ARGV: the node id, and then one of
--   beat OWNER LEASE [NAME VALUE]...   it stands, with this metadata
--   withdraw OWNER                     it stands no longer, unless it has registered anew
--   started TOKEN                      the run with this token has begun
--   successes TOKEN, failures TOKEN    it has ended
--# include services/election_clock.lua
--# include services/candidate_records.lua
local registry, node, step = KEYS[1], ARGV[1], ARGV[2]
local c = read_candidate(registry, node)

if step == 'beat' then
  c = c or {alive_until = 0, started = 0, completed = 0, successes = 0, failures = 0}
  if c.alive_until <= now then
    c.registered = now
  end
  c.owner, c.alive_until, c.metadata = ARGV[3], now + ARGV[4], {unpack(ARGV, 5)}
elseif not c then
  return 0
elseif step == 'withdraw' then
  if c.owner ~= ARGV[3] then
    return 0
  end
  c.alive_until = math.min(c.alive_until, now)
elseif c.counted == ARGV[3] then
  return 0
elseif step == 'started' then
  c.started = now
else
  c.counted, c.completed, c[step] = ARGV[3], now, c[step] + 1
end

redis.call('hset', registry, node, cmsgpack.pack(c))
local keep = math.max(c.alive_until - now, 0) + memory
if redis.call('pttl', registry) < keep then
  redis.call('pexpire', registry, string.format('%d', keep))
end
return 1
