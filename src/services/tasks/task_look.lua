-- Looks for the outcomes of tasks. KEYS: the executor's. ARGV: the client's id, then for each task
-- its id, and 1 if the client is to be told when it ends. Returns for each its outcome, '' if it has
-- none yet, or 'n' if there is no such task.
--# include locks/server_time.lua
local messages, dead, results, watchers, client = KEYS[1], KEYS[7], KEYS[9], KEYS[11], ARGV[1]
local now = server_time()

local function look(id, watch)
  local deadline, outcome = string.match(redis.call('hget', results, id) or '', '^(%d+) (.*)')
  if deadline and tonumber(deadline) > now then
    return outcome
  elseif redis.call('hexists', messages, id) == 0 then
    return redis.call('hexists', dead, id) == 1 and 'eit is a dead letter' or 'n'
  end
  if watch == '1' then
    local clients = redis.call('hget', watchers, id) or ''
    if not string.find(clients, client, 1, true) then
      -- On a full server the waiter does without, and looks again.
      redis.pcall('hset', watchers, id, clients .. ' ' .. client)
    end
  end
  return ''
end

local answers = {}
for i = 2, #ARGV, 2 do
  answers[i / 2] = look(ARGV[i], ARGV[i + 1])
end
return answers
