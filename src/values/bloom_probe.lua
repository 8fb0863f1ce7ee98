-- Adds values to a Bloom filter, or looks for them.
-- KEYS: the bits and the config.
-- ARGV: add or contains, then the size and hash iterations that the client assumes.
-- Then for each request: its values' hashes, 16 bytes each, and their packed bit indexes under
-- that assumption.
-- Returns for each how many values were new (add) or found (contains). If the assumption was
-- wrong, that comes in a list with the real size and hash iterations.
--# include values/bit_indexes.lua
--# include values/bloom_shape.lua
local adds = ARGV[1] == 'add'
local assumed_right = size == tonumber(ARGV[2]) and iterations == tonumber(ARGV[3])

local function given_indexes()
  local parts, values = {}, 0
  for i = 4, #ARGV, 2 do
    values = values + #ARGV[i] / 16
    parts[i / 2 - 1] = ARGV[i + 1]
  end
  return unpack_indexes(table.concat(parts), values * iterations)
end

-- A 64-bit word is two halves here, and its remainder is taken in steps that stay below 2^53.
local function computed_indexes()
  local indexes = {}
  for i = 4, #ARGV, 2 do
    for at = 1, #ARGV[i], 16 do
      local halves = {struct.unpack('>I4I4I4I4', ARGV[i], at)}
      local high, low = halves[1], halves[2]
      for step = 1, iterations do
        indexes[#indexes + 1] = (high % 2 ^ 31 * 2 ^ 16 % size * 2 ^ 16 + low) % size
        low = low + halves[step % 2 * 2 + 2]
        high = high + halves[step % 2 * 2 + 1] + math.floor(low / 2 ^ 32)
        high, low = high % 2 ^ 32, low % 2 ^ 32
      end
    end
  end
  return indexes
end

local indexes = assumed_right and given_indexes() or computed_indexes()
local bits = visit_bits(indexes, adds and '1' or nil)
local answers, done = {}, 0
for i = 4, #ARGV, 2 do
  local values, found = #ARGV[i] / 16, 0
  for _ = 1, values do
    local all_set = 1
    for at = done + 1, done + iterations do
      all_set = all_set * bits[at]
    end
    found, done = found + all_set, done + iterations
  end
  local count = adds and values - found or found
  answers[i / 2 - 1] = assumed_right and count or {count, size, iterations}
end
return answers
