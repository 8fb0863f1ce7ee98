-- Moves members that are due to their destination, with that queue's own add.
-- KEYS[3]: the destination; then its capacity, or a priority queue's lock and comparator.
-- ARGV[1], the way to add: 'tail', 'ring', 'bounded', 'natural' with the order, or 'comparator'.
-- Returns the milliseconds until it should run again, or nil if nothing is scheduled.
-- For a comparator it first returns the next member and its element. It moves that one when given
-- the member and its gap, and postpones it when given the member alone.
-- Returns 'postponed' if it has put off members that cannot be ordered, and moved nothing.
--# include queues/delayed/delayed_lib.lua
--# include queues/bounded_add.lua
--# include queues/ring_add.lua
--# include queues/priority/priority_insert.lua
local destination, way, now = KEYS[3], ARGV[1], server_time()
local blocked_pause, postponement, most, most_steps = 10, 60000, 500, 500000

local function wait_for(rank)
  local due = due_at(rank)
  return due and math.max(0, math.ceil(due - now)) or false
end

local wait = wait_for(0)
if wait ~= 0 then
  return wait
end
if way == 'ring' or way == 'bounded' then
  local room = read_capacity(KEYS[4])
  if not room then
    return redis.error_reply(no_capacity)
  elseif way == 'bounded' then
    most = math.min(most, room)
  end
elseif way ~= 'tail' and redis.call('exists', KEYS[4]) == 1 then
  most = 0
elseif way == 'comparator' then
  most = 1
end
if most <= 0 then
  return blocked_pause
end

local due = redis.call('zrangebyscore', schedule, '-inf', now, 'limit', 0, most)
if way == 'comparator' and due[1] ~= ARGV[2] then
  return ARGV[2] and 0 or {due[1], element_of(due[1])}
end

-- In the destination such an element would fail every add, and left due it would hold up the rest.
local unordered = {}
if way == 'natural' then
  local key_of = natural_order(ARGV[2])
  for _, member in ipairs(due) do
    unordered[#unordered + 1] = not key_of(element_of(member)) and member or nil
  end
elseif way == 'comparator' and not ARGV[3] then
  unordered = due
end
for _, member in ipairs(unordered) do
  redis.call('zadd', schedule, now + postponement, member)
end
if #unordered > 0 then
  return 'postponed'
end

-- Members mostly lie at one end of the list of offers. The search for any other may take all of
-- it, so a run has only a few of those.
local head, near_head = redis.call('lrange', offered, 0, #due - 1), {}
for i, member in ipairs(head) do
  near_head[member] = i - 1
end
local length, elements, index_of = redis.call('llen', offered), {}, {}
local steps, hops, last = 0, 0, false
for i, member in ipairs(due) do
  if near_head[member] then
    index_of[member] = near_head[member]
  elseif hops > most_steps then
    break
  elseif last and redis.call('lindex', offered, last + 1) == member then
    -- Those that were offered together need only one search. An index hops over whole blocks.
    last = last + 1
    index_of[member], hops = last, hops + math.min(last, length - last) / 100
  elseif steps > most_steps then
    break
  else
    local from_tail = redis.call('lpos', offered, member, 'rank', -1, 'maxlen', 1000)
    last = from_tail or redis.call('lpos', offered, member)
    index_of[member] = last or nil
    steps = steps + (from_tail and length - from_tail or last or length)
  end
  elements[i] = element_of(member)
end

if way == 'tail' then
  redis.call('rpush', destination, unpack(elements))
elseif way == 'ring' then
  ring_add(destination, KEYS[4], elements, 1)
elseif way == 'bounded' then
  bounded_add(destination, KEYS[4], elements, 1)
elseif way == 'natural' then
  local refusal = insert_naturally(destination, KEYS[5], ARGV[2], elements, 1)
  if refusal then
    return refusal
  end
elseif not insert_between(destination, ARGV, 3, elements) then
  return 0
end

wait = wait_for(#elements)
redis.call('zremrangebyrank', schedule, 0, #elements - 1)
local leading = 0
while index_of[head[leading + 1]] do
  leading = leading + 1
  index_of[head[leading]] = nil
end
-- The others are blanked, so that one walk from the nearer end removes them all.
local blanks, lowest, highest = 0, length, 0
for _, index in pairs(index_of) do
  redis.call('lset', offered, index, '')
  blanks, lowest, highest = blanks + 1, math.min(lowest, index), math.max(highest, index)
end
if blanks > 0 then
  redis.call('lrem', offered, highest < length - lowest and blanks or -blanks, '')
end
if leading > 0 then
  redis.call('ltrim', offered, leading, -1)
end
return wait
