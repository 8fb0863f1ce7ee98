-- The answer to a new task once the executor is shut down.
local refusal = {err = 'EXECUTORCLOSED the executor has been shut down; del() opens it again'}
