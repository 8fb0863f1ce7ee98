--# include collections/map_cache_lib.lua

-- Reads entries. KEYS: the cache's. ARGV[1]: get, peek, contains or time_left, with a key for each
-- call; or get_all, with the keys of one call.
-- Answers for each key: nil without a live entry; else the value, 1, or the milliseconds left.
local cache, mode = map_cache.open(KEYS, 1), ARGV[1]
local live, apart = map_cache.live, mode ~= 'get_all'
local is_get = mode == 'get' or not apart

local answers, count = {}, 0
for first = 2, #ARGV, SLICE do
  local stored =
    redis.call('hmget', cache.hash, unpack(ARGV, first, math.min(first + SLICE - 1, #ARGV)))
  for i = 1, #stored do
    local key = ARGV[first + i - 1]
    local answer, idle = live(cache, key, stored[i], apart)
    if answer == nil then
      answer = {err = map_cache.foreign}
    elseif answer and is_get then
      if idle ~= 0 or cache.max_size then
        map_cache.keep_awake(cache, key, idle)
        map_cache.use(cache, key)
      end
    elseif answer and mode == 'contains' then
      map_cache.keep_awake(cache, key, idle)
      answer = 1
    elseif answer and mode == 'time_left' then
      local deadline = map_cache.deadline(cache, key, idle)
      answer = deadline < math.huge and deadline - cache.now
    end
    count = count + 1
    answers[count] = answer
  end
end
return answers
