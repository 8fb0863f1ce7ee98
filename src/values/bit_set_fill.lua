-- Sets or clears a run of bits.
-- KEYS[1]: the bit set. ARGV: the first index, the one after the last, and the value.
local key, from, to, value = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3]
if value == '0' then
  to = math.min(to, redis.call('strlen', key) * 8)
end
-- From the end, so that the string grows once; whole bytes go a megabyte at a time.
while from < to do
  local bytes = to % 8 == 0 and math.min(math.floor((to - from) / 8), 2 ^ 20) or 0
  if bytes > 0 then
    to = to - bytes * 8
    redis.call('setrange', key, to / 8, string.rep(value == '1' and '\255' or '\0', bytes))
  else
    to = to - 1
    redis.call('setbit', key, to, value)
  end
end
