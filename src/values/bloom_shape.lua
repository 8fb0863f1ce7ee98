-- Reads the size and hash iterations of the filter whose config is KEYS[2], or ends the script.
local shape = redis.call('hmget', KEYS[2], 'size', 'hashIterations')
local size, iterations = tonumber(shape[1]) or 0, tonumber(shape[2]) or 0
-- The smallest probability that a double holds takes 1,074 iterations.
if not (size >= 1 and size < 2 ^ 32 and iterations >= 1 and iterations <= 1100) then
  return redis.error_reply('NOTCONFIGURED the filter is not set up; call try_init first')
end
