-- Serves a bounded queue's producers and consumers together, as if one after the other.
-- KEYS: the list, the counter, the receipt. ARGV: the mode, the publish command, the channel, and
-- the steps, each `pop` or `put ELEMENT`.
-- Returns for each pop its element and for each put the room left in the end, or else nil or an
-- error; or only nil if every step came to nothing.
--# include executor/receipt.lua
--# include queues/bounded_release.lua
return once(function()
  local before, length = read_capacity(KEYS[2]), redis.call('llen', KEYS[1])
  local room, added, taken, answers = before or 0, {}, 0, {}
  local any_pop, any_error = false, false
  local a = 4
  while ARGV[a] do
    local answer = false
    if ARGV[a] == 'pop' then
      any_pop = true
      if taken < length + #added then
        taken, room = taken + 1, room + 1
        answer = taken
      end
    else
      a = a + 1
      if not before then
        answer, any_error = { err = no_capacity }, true
      elseif room > 0 then
        added[#added + 1], room, answer = ARGV[a], room - 1, true
      end
    end
    answers[#answers + 1], a = answer, a + 1
  end

  if #added > 0 then
    if any_pop then
      redis.call('del', KEYS[3]) -- a full server must not refuse the pops; see queue_restore.lua
    end
    push_words('rpush', KEYS[1], KEYS[2], added, 1, #added)
  end
  local popped = taken > 0 and redis.call('lpop', KEYS[1], taken) or {}
  if before and room ~= before then
    redis.call('incrby', KEYS[2], room - before)
  end
  if before and taken > 0 then
    announce_room(ARGV[2], ARGV[3], room)
  end

  for i = 1, #answers do
    answers[i] = answers[i] == true and room or popped[answers[i]] or answers[i]
  end
  return (#added > 0 or taken > 0 or any_error) and answers
end)
