-- Questions about an executor. KEYS: the executor's. ARGV: one of the questions below, its argument.
--# include locks/server_time.lua
local messages, dead_ready, schedules, closed = KEYS[1], KEYS[8], KEYS[12], KEYS[13]
local questions = {time = server_time}

function questions.dead_ids(limit)
  return limit == '0' and {} or redis.call('lrange', dead_ready, 0, limit - 1)
end

function questions.schedule_ids()
  return redis.call('hkeys', schedules)
end

function questions.is_shut_down()
  return redis.call('exists', closed)
end

function questions.is_terminated()
  return redis.call('exists', messages) == 0 and questions.is_shut_down() or 0
end

return questions[ARGV[1]](ARGV[2])
