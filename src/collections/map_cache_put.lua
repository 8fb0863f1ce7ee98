--# include collections/map_cache_lib.lua

-- Sets entries. KEYS: the cache's. ARGV: the publish command, ttl, idle, then keys and values.
local cache, ttl, idle = map_cache.open(KEYS, 1, ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
-- A bulk write sweeps in proportion, or a run of them would outpace the sweeper.
for _ = 1, (#ARGV - 3) / SLICE do
  if not map_cache.reap(cache, SLICE) then
    break
  end
end
map_cache.tidy(cache)

-- Events and a size bound depend on what was there before; without them, writes go in bulk.
if cache.heard or cache.max_size then
  for i = 4, #ARGV, 2 do
    map_cache.put(cache, ARGV[i], ARGV[i + 1], ttl, idle)
  end
  return
end

local function set_deadlines(deadlines, limit, first, last)
  local words, count = {}, 0
  local deadline = limit > 0 and string.format('%d', cache.now + limit)
  for i = first, last, 2 do
    if deadline then
      count = count + 1
      words[count] = deadline
    end
    count = count + 1
    words[count] = ARGV[i]
  end
  redis.call(deadline and 'zadd' or 'zrem', deadlines, unpack(words))
end

local pack = map_cache.pack
for first = 4, #ARGV, 2 * SLICE do
  local last = math.min(first + 2 * SLICE - 1, #ARGV)
  for i = first + 1, last, 2 do
    ARGV[i] = pack(ARGV[i], idle)
  end
  redis.call('hset', cache.hash, unpack(ARGV, first, last))
  for deadlines, limit in pairs({[cache.timeouts] = ttl, [cache.idles] = idle}) do
    if limit > 0 or redis.call('exists', deadlines) == 1 then
      set_deadlines(deadlines, limit, first, last)
    end
  end
end
