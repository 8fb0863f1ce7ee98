-- The server's clock, in milliseconds since the epoch.
local function server_time()
  local time = redis.call('time')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end
