-- The writes of a step to any objects. See transaction_end.lua.
--# include transactions/transaction_stores.lua

-- Making a table costs as much as a command, so one step after another is read into these.
local objects, writes, object_count, write_count = {}, {}, 0, 0

local function parse_write(object, write)
  local letters = ARGV[a + 1]
  local expects, action = letters:sub(1, 1), letters:sub(2)
  write.object, write.key, write.checked = object, ARGV[a + 2], expects ~= '*'
  a = a + (expects == '=' and 3 or 2)
  write.expected = expects == '=' and ARGV[a]
  write.value = action ~= '-' and ARGV[a + 1]
  if action == 't' then
    write.ttl, write.idle = tonumber(ARGV[a + 2]), tonumber(ARGV[a + 3])
    a = a + 3
  else
    write.ttl = action == '+' and 0
    write.idle = write.ttl
    a = a + (write.value and 1 or 0)
  end
end

local function parse()
  object_count, write_count = 0, 0
  while ARGV[a + 1] ~= '.' do
    local object = next_object()
    object_count, a = object_count + 1, a + 1
    objects[object_count] = object
    for _ = 1, ARGV[a] + 0 do
      write_count = write_count + 1
      writes[write_count] = writes[write_count] or
        { object = 0, key = 0, checked = 0, expected = 0, value = 0, ttl = 0, idle = 0 }
      parse_write(object, writes[write_count])
    end
  end
end

local function conflict()
  for i = 1, object_count do
    local object = objects[i]
    local refusal = object.refusal and object.refusal()
    if refusal then
      error(refusal)
    end
    for key, wanted in next, object.types do
      local found = call('type', key).ok
      if found ~= wanted and found ~= 'none' then
        error({ err = 'WRONGTYPE the key holds another kind of object' })
      end
    end
  end
  for i = 1, write_count do
    local write = writes[i]
    local found = (write.checked or write.object.guarded) and write.object.get(write.key)
    if write.checked and found ~= write.expected then
      return i
    end
  end
  return 0
end

local function apply()
  for i = 1, write_count do
    local write = writes[i]
    if write.value then
      write.object.put(write.key, write.value, write.ttl, write.idle)
    else
      write.object.remove(write.key)
    end
  end
  for i = 1, object_count do
    if objects[i].announce then
      objects[i].announce()
    end
  end
end
