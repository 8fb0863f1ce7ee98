-- What the transaction scripts share. Each runs the steps of any number of transactions.
--# include executor/step_runner.lua
local KEYS, ARGV, call = KEYS, ARGV, redis.call
-- How many keys and arguments have been read.
local k, a = 0, 0
