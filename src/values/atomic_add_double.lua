-- Adds to a floating-point number.
-- KEYS[1]: the number. ARGV[1]: the amount.
-- Returns the text before and after. What is no number stays, for the client to explain.
local before = redis.call('get', KEYS[1]) or '0'
if tonumber(before) and math.abs(before + ARGV[1]) == math.huge then
  return redis.error_reply('BADARG the sum would overflow a double')
end
return {before, tonumber(before) and redis.call('incrbyfloat', KEYS[1], ARGV[1]) or before}
