-- Changes a semaphore's count for several requests, and tells the waiters once.
-- KEYS: the semaphore and the receipt. ARGV: the receipt's mode, the publish command, the channel,
-- and the steps:
--   take PERMITS  all or nothing
--   add PERMITS   of either sign
-- Returns for each what it took, the count in the end and, if that was announced, to how many
-- clients; or an error. Returns nil if there were only takes, and they found it empty.
--# include executor/receipt.lua
--# include locks/semaphore_count.lua
return once(function()
  local before = read_count()
  local count, answers, worth_telling, moved = before, {}, before > 0, false
  for a = 4, #ARGV, 2 do
    local step, permits, answer = ARGV[a], tonumber(ARGV[a + 1]), { 0, 0 }
    if step == 'take' then
      answer[1] = permits <= count and permits or 0
      count = count - answer[1]
    elseif math.abs(count + permits) < 2 ^ 31 then
      count = count + permits
    else
      answer = { err = 'BADARG the number of permits would not fit into 32 bits' }
    end
    worth_telling = worth_telling or step == 'add' or permits == 0
    moved = moved or count ~= before
    answers[#answers + 1] = answer
  end
  shift_count(count - before)
  -- Changes that cancel out still leave a semaphore that has been set.
  if count == 0 and before == 0 and moved then
    redis.call('set', KEYS[1], '0', 'nx')
  end
  local told = count > before and announce(ARGV[2], ARGV[3], count) or nil
  for _, answer in ipairs(answers) do
    if not answer.err then
      answer[2], answer[3] = count, told
    end
  end
  return worth_telling and answers
end)
