-- Runs the steps of merged calls, whose arguments begin at ARGV[a], and gives the answer of each.
-- `step(a)` returns where the next one begins, and then its outcome as pcall would. An error fails
-- that step alone.
local function run_steps(a, step)
  local answers, n = {}, 0
  while ARGV[a] do
    local ran, answer
    a, ran, answer = step(a)
    if not ran then
      answer = {err = type(answer) == 'table' and answer.err or answer}
      -- On a replica no step has changed anything, so all of them can go to the master.
      if string.find(answer.err, 'READONLY', 1, true) then
        return answer
      end
    end
    n = n + 1
    answers[n] = answer
  end
  return answers
end
