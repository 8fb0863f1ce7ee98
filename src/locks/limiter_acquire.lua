-- Decides a list of requests for permits against a sliding-window log.
-- KEYS: the settings, then the permits left and the log, overall and of this client.
-- ARGV: a unique id; '' or the rate, interval, type and keep-alive to set up with; the requests.
-- Answers each with the permits left, or if refused with {permits left, milliseconds to wait}.
-- A log entry is a length byte, an id and a count, scored by its time.
--# include locks/limiter_setup.lua
--# include locks/server_time.lua
local entry_format, page = 'Bc0I', 1000
local first = ARGV[2] == '' and 3 or 6

local settings = redis.call('hmget', KEYS[1], 'rate', 'interval', 'type', 'keepAliveTime')
if not settings[3] then
  if first == 3 then
    return redis.error_reply('NOTCONFIGURED no rate is set; call try_set_rate or pass a Rate')
  end
  store_settings(2)
  settings = {ARGV[2], ARGV[3], ARGV[4], ARGV[5]}
end
local rate, interval = tonumber(settings[1]), tonumber(settings[2])
local value_key, log = KEYS[2], KEYS[3]
if settings[3] == '1' then
  value_key, log = KEYS[4], KEYS[5]
end

local now = server_time()

local function permits_of(entry)
  local _, count = struct.unpack(entry_format, entry)
  return count
end

local function total_of(entries)
  local total = 0
  for i = 1, #entries do
    total = total + permits_of(entries[i])
  end
  return total
end

local function recount()
  return math.max(0, rate - total_of(redis.call('zrange', log, '0', '-1')))
end

-- A new rate cannot reset another client's own count, so that says which rate it is for.
local mark = settings[3] == '1' and '/' .. settings[1] or ''
local stored = redis.call('get', value_key)
stored = stored and tonumber(string.match(stored, '^(%-?%d+)' .. mark .. '$') or '')
local left = stored or recount()

-- Takes back expired permits a page at a time, until there are enough. Zero asks for all.
local reclaimed_all, horizon = false, string.format('%d', now - interval)
local function reclaim(wanted)
  repeat
    local expired = redis.call('zrangebyscore', log, '-inf', horizon, 'limit', '0', '1000')
    reclaimed_all = #expired < page
    if #expired > 0 then
      redis.call('zremrangebyrank', log, '0', #expired - 1)
      left = left + total_of(expired)
    end
  until reclaimed_all or (wanted > 0 and left >= wanted)
  if left > rate then
    left = recount()
  end
end

-- The time until the oldest entries give back `missing` permits; nil if the log has too few.
local function time_until(missing)
  local from, size = 0, 8
  while true do
    local entries = redis.call('zrange', log, from, from + size - 1, 'withscores')
    for i = 1, #entries, 2 do
      missing = missing - permits_of(entries[i])
      if missing <= 0 then
        return math.max(1, entries[i + 1] + interval - now)
      end
    end
    if #entries < 2 * size then
      return nil
    end
    from, size = from + size, page
  end
end

-- Grants are scored at the end of this millisecond, so that none comes back early.
local unlogged, entries_added = 0, 0
local function write_log()
  while unlogged > 0 do
    local count = math.min(unlogged, 4294967295)
    local id = entries_added == 0 and ARGV[1] or ARGV[1] .. ':' .. entries_added
    redis.call('zadd', log, string.format('%d', now + 1), struct.pack(entry_format, #id, id, count))
    unlogged, entries_added = unlogged - count, entries_added + 1
  end
end

local waits = {}
local function refuse(wanted)
  write_log()
  local missing = wanted - left
  waits[missing] = waits[missing] or time_until(missing)
  if waits[missing] then
    return {left, waits[missing]}
  end
  -- Entries have been lost, and their permits would never come back.
  left = recount()
  return left < wanted and {left, time_until(wanted - left) or interval}
end

local answers = {}
for i = first, #ARGV do
  local wanted, answer = tonumber(ARGV[i]), nil
  if wanted > rate then
    answer = redis.error_reply('BADARG more permits were asked for than the rate allows')
  else
    if not reclaimed_all and (#answers == 0 or wanted == 0 or left < wanted) then
      reclaim(wanted)
    end
    answer = left < wanted and refuse(wanted)
    if not answer then
      left, unlogged = left - wanted, unlogged + wanted
      answer = left
    end
  end
  answers[i - first + 1] = answer
end
write_log()
if left ~= stored then
  redis.call('set', value_key, string.format('%d', left) .. mark, 'keepttl')
end

local lifetime = tonumber(settings[4]) or 0
if lifetime > 0 then
  lifetime = math.max(lifetime, interval + 1)
  redis.call('pexpire', KEYS[1], lifetime)
else
  lifetime = redis.call('pttl', KEYS[1])
end
if lifetime > 0 then
  redis.call('pexpire', value_key, lifetime)
  redis.call('pexpire', log, lifetime)
end
return answers
