-- The list of `count` indexes that bit_indexes.hpp has packed.
local function unpack_indexes(packed, count)
  local array = 0xdd
  return cmsgpack.unpack(struct.pack('>BI4', array, count) .. packed)
end

-- Reads the bits of KEYS[1] at these indexes in turn, and sets each to `value` if there is one.
-- Returns a list of what they were.
local function visit_bits(indexes, value)
  local command = value and 'bitfield' or 'bitfield_ro'
  local verb, width = value and 'set' or 'get', value and 4 or 3
  -- A slice stays within what unpack can take, and all slices share one list of words.
  local count, slice = #indexes, 128
  local words, bits = {}, {}
  for i = 0, math.min(count, slice) * width - 1, width do
    words[i + 1], words[i + 2], words[i + 3], words[i + 4] = verb, 'u1', '', value
  end
  for done = 0, count - 1, slice do
    local size = math.min(slice, count - done)
    for i = 1, size do
      words[(i - 1) * width + 3] = indexes[done + i]
    end
    local old = redis.call(command, KEYS[1], unpack(words, 1, size * width))
    for i = 1, size do
      bits[done + i] = old[i]
    end
  end
  return bits
end
