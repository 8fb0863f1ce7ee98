-- What the transaction scripts share. Each runs the steps of any number of transactions.
local k, a = 0, 0

local function next_key()
  k = k + 1
  return KEYS[k]
end

local function next_arg()
  a = a + 1
  return ARGV[a]
end

-- Gives the answer of each step. `parse` takes a step's keys and arguments, and `run` what it made
-- of them. An error fails that step alone.
local function each_step(parse, run)
  local answers = {}
  while ARGV[a + 1] do
    local ran, answer = pcall(run, parse())
    if not ran then
      answer = { err = type(answer) == 'table' and answer.err or answer }
      -- On a replica no step has changed anything, so all of them can go to the master.
      if string.find(answer.err, 'READONLY', 1, true) then
        return answer
      end
    end
    answers[#answers + 1] = answer
  end
  return answers
end
