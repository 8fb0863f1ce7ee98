-- Adds values to a Bloom filter, or looks for them.
-- KEYS: the bits and the config.
-- ARGV: the verb, then the size and hash iterations that the client assumes. Then:
--   add, contains   the requests. Each has for each value a hash of 16 bytes, and its packed bit
--                   indexes under that assumption
--   verify          the hashes, joined, of requests to look for one value. The client has read
--                   their bits itself, so the answer is nil if the assumption was right
-- Returns for each request how many values were new (add) or found. If the assumption was wrong,
-- that comes in a list with the real size and hash iterations.
--# include values/bloom_shape.lua
local requests, verb, bits = ARGV, ARGV[1], KEYS[1]
local assumed_right = size == tonumber(ARGV[2]) and iterations == tonumber(ARGV[3])
if assumed_right and verb == 'verify' then
  return false
end

local call, unpack_some, min, unpack = redis.call, cmsgpack.unpack_limit, math.min, unpack
local adds = verb == 'add'
local command, width = adds and 'bitfield' or 'bitfield_ro', adds and 4 or 3

-- A command visits up to seven bits: Redis reuses its memory for the first 32 arguments.
local words = {}
for i = 0, 6 * width, width do
  words[i + 1], words[i + 2], words[i + 3], words[i + 4] = adds and 'set' or 'get', 'u1', '', '1'
end

-- These two visit the bits of the value that begins after byte `at`. They give 1 if all were set,
-- and else 0. This one first gives where the next value begins, or -1.
local function visit_given(request, at)
  local w, n, found = words, width, 1
  at = at + 16
  for left = iterations, 1, -7 do
    local count = left < 7 and left or 7
    at, w[3], w[3 + n], w[3 + 2 * n], w[3 + 3 * n], w[3 + 4 * n], w[3 + 5 * n], w[3 + 6 * n] =
      unpack_some(request, count, at)
    found = min(found, unpack(call(command, bits, unpack(w, 1, count * n))))
  end
  return at, found
end

-- A 64-bit word is two halves here, and its remainder is taken in steps that stay below 2^53.
local function visit_computed(request, at)
  local halves = {struct.unpack('>I4I4I4I4', request, at + 1)}
  local high, low, found = halves[1], halves[2], 1
  for step = 1, iterations do
    local count = (step - 1) % 7 + 1
    words[3 + (count - 1) * width] = (high % 2 ^ 31 * 2 ^ 16 % size * 2 ^ 16 + low) % size
    if count == 7 or step == iterations then
      found = min(found, unpack(call(command, bits, unpack(words, 1, count * width))))
    end
    low = low + halves[step % 2 * 2 + 2]
    high = high + halves[step % 2 * 2 + 1] + math.floor(low / 2 ^ 32)
    high, low = high % 2 ^ 32, low % 2 ^ 32
  end
  return found
end

local answers = {}
if verb == 'verify' then
  for i = 1, #requests[4] / 16 do
    answers[i] = {visit_computed(requests[4], (i - 1) * 16), size, iterations}
  end
  return answers
end

for i = 4, #requests do
  local request, count = requests[i], 0
  local at = request == '' and -1 or 0
  while at >= 0 do
    local found
    if assumed_right then
      at, found = visit_given(request, at)
    else
      found, at = visit_computed(request, at), unpack_some(request, tonumber(requests[3]), at + 16)
    end
    count = count + (adds and 1 - found or found)
  end
  answers[i - 3] = assumed_right and count or {count, size, iterations}
end
return answers
