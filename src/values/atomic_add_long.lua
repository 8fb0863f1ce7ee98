-- Adds amounts to an integer, one after another.
-- KEYS[1]: the counter. ARGV: the amounts, a thousand at most.
-- Returns for each the sum, as text if it is large; an error if it would overflow; or, if the
-- counter holds no integer, a list of what it holds.
local counter = KEYS[1]
local stored = redis.call('get', counter) or '0'

-- Lua's numbers are exact below 2^53, which sums within these bounds cannot reach.
local function add_together()
  if #stored > 15 or not (stored == '0' or stored:find('^%-?[1-9]%d*$')) then
    return nil
  end
  local amounts, sums, first = ARGV, {}, tonumber(stored)
  local sum = first
  for i = 1, #amounts do
    local amount = amounts[i]
    if #amount > 12 then
      return nil
    end
    sum = sum + amount
    sums[i] = sum
  end
  redis.call('incrby', counter, string.format('%d', sum - first))
  return sums
end

local function add_singly()
  local answers = {}
  for i, amount in ipairs(ARGV) do
    local sum = redis.pcall('incrby', counter, amount)
    if type(sum) == 'number' then
      answers[i] = redis.call('get', counter)
    elseif sum.err:find('would overflow') then
      answers[i] = redis.error_reply('BADARG the sum would overflow a 64-bit integer')
    elseif sum.err:find('not an integer') then
      answers[i] = {stored}
    else
      return sum
    end
  end
  return answers
end

return add_together() or add_singly()
