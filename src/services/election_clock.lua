--# include locks/server_time.lua
local now = server_time()
