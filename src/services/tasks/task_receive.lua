-- Claims tasks. KEYS: the executor's, the receipt. The rest is as for serve_receive.
--# include queues/reliable/reliable_serve.lua
--# include services/tasks/task_lib.lua
return serve_receive(open_executor(ARGV[3]))
