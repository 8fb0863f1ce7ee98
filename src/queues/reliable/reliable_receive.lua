-- Claims messages. The keys, arguments and answer are those of serve_receive.
--# include queues/reliable/reliable_serve.lua
return serve_receive(open_queue(ARGV[3]))
