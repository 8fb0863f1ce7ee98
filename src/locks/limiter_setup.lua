-- Stores the rate, interval, type and keep-alive that begin at ARGV[first] in the hash KEYS[1].
local function store_settings(first)
  local keep_alive = ARGV[first + 3]
  redis.call('hset', KEYS[1], 'rate', ARGV[first], 'interval', ARGV[first + 1],
             'type', ARGV[first + 2], 'keepAliveTime', keep_alive)
  if keep_alive ~= '0' then
    redis.call('pexpire', KEYS[1], keep_alive)
  end
end
