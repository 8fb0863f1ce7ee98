-- KEYS[1]: the election. Returns for each leader {node, token, since, ends, 1 if it has finished}.
--# include services/election_clock.lua
--# include services/election_seats.lua
local leaders = {}
for i, seat in ipairs((read_seats(KEYS[1]))) do
  local done = string.sub(seat.owner, -#finished) == finished
  leaders[i] = {seat.node, seat.token, seat.since, seat.ends, done and 1 or 0}
end
return leaders
