-- What the transaction scripts share. Each runs the steps of any number of transactions.
--# include executor/step_runner.lua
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
-- of them.
local function each_step(parse, run)
  return run_steps(a + 1, function()
    local ran, answer = pcall(run, parse())
    return a + 1, ran, answer
  end)
end
