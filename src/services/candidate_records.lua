-- The registry is a hash from node id to a packed record. Needs `now`.

-- How long the history of a candidate that no longer stands is kept: a day.
local memory = 86400000

local function read_candidate(registry, node)
  local packed = redis.call('hget', registry, node)
  return packed and cmsgpack.unpack(packed)
end

-- Gives {node, registered, started, completed, successes, failures, metadata} for each live
-- candidate, and the ids of those that are to be forgotten.
local function read_candidates(registry)
  local fields, live, forgotten = redis.call('hgetall', registry), {}, {}
  for i = 1, #fields, 2 do
    local node, c = fields[i], cmsgpack.unpack(fields[i + 1])
    if c.alive_until > now then
      live[#live + 1] = {node, c.registered, c.started, c.completed, c.successes, c.failures, c.metadata}
    elseif c.alive_until + memory < now then
      forgotten[#forgotten + 1] = node
    end
  end
  return live, forgotten
end
