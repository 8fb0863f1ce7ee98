-- Adds tasks as reliable_send.lua does, unless the executor is shut down.
-- KEYS: the queue's first two, the shutdown mark, the receipt.
--# include services/tasks/task_closed.lua
if redis.call('exists', KEYS[3]) == 1 and redis.call('exists', KEYS[4]) == 0 then
  return refusal
end
--# include queues/reliable/reliable_send.lua
