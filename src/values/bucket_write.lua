-- Sets KEYS[1] by the arguments from `first` on, which are the value and SET's options. Without
-- any, deletes it.
local function write(first)
  if ARGV[first] then
    redis.call('set', KEYS[1], unpack(ARGV, first))
  else
    redis.call('del', KEYS[1])
  end
end
