-- Returns the hashes that an index lists. The name of a key's values is `prefix` and its hash.
-- Touches each name, because one that is out of reach must show before the first write.
local function hashes_in(index, prefix)
  local hashes = redis.call('hvals', index)
  for _, hash in ipairs(hashes) do
    redis.call('exists', prefix .. hash)
  end
  return hashes
end
