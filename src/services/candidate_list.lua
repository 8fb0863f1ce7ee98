-- KEYS[1]: the registry. Returns the live candidates.
--# include services/election_clock.lua
--# include services/candidate_records.lua
return (read_candidates(KEYS[1]))
