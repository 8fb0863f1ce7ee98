-- The commonest writes of a step, for less: a few, all to one plain map. See transaction_end.lua.
local map, fields, expected, places, checks = '', { 0, 0 }, { 0, 0 }, { 0, 0 }, 0
local puts, put_words, removals, removal_count = { 0, 0, 0, 0 }, 0, {}, 0

-- False, with nothing read, if the writes are of another kind.
local function parse_map()
  if ARGV[a + 1] ~= 'map' or locks > 100 or ARGV[a + 2] + 0 ~= locks then
    return false
  end
  local at = a + 2
  k, map, checks, put_words, removal_count = k + 1, KEYS[k + 1], 0, 0, 0
  for i = 1, locks do
    local letters, key = ARGV[at + 1], ARGV[at + 2]
    local expects, action = letters:sub(1, 1), letters:sub(2)
    at = at + (expects == '=' and 3 or 2)
    if expects ~= '*' then
      checks = checks + 1
      fields[checks], expected[checks], places[checks] = key, expects == '=' and ARGV[at], i
    end
    if action == '-' then
      removal_count = removal_count + 1
      removals[removal_count] = key
    else
      at, put_words = at + 1, put_words + 2
      puts[put_words - 1], puts[put_words] = key, ARGV[at]
    end
  end
  a = at
  return true
end

-- Either command fails on a key of another type.
local function map_conflict()
  local found = checks > 0 and call('hmget', map, unpack(fields, 1, checks)) or call('hlen', map)
  for i = 1, checks do
    if found[i] ~= expected[i] then
      return places[i]
    end
  end
  return 0
end

local function apply_map()
  if put_words > 0 then
    call('hset', map, unpack(puts, 1, put_words))
  end
  if removal_count > 0 then
    call('hdel', map, unpack(removals, 1, removal_count))
  end
end
