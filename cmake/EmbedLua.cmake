# Turns a Lua script into a C++ header:
#   cmake -D ROOT=src -D SCRIPT=locks/renew.lua -D OUTPUT=renew.lua.hpp -P EmbedLua.cmake
# A line `--# include path/from/root.lua` is replaced by that file. Comment lines are blanked, which
# keeps the line numbers. The header defines redgrid::detail::lua::<file name>.

function(read_lua path result)
  file(READ ${ROOT}/${path} text)
  string(REGEX MATCHALL "--# include [^\n]+" includes "${text}")
  foreach(line IN LISTS includes)
    string(REPLACE "--# include " "" included ${line})
    read_lua(${included} part)
    string(REPLACE "${line}" "${part}" text "${text}")
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

read_lua(${SCRIPT} source)
string(REGEX REPLACE "\n *--[^\n]*" "\n" source "\n${source}")
string(SUBSTRING "${source}" 1 -1 source)
string(SHA1 sha "${source}")
cmake_path(GET SCRIPT STEM name)

file(WRITE ${OUTPUT}.new "// Generated from ${SCRIPT}.
#pragma once
#include \"executor/command.hpp\"
namespace redgrid::detail::lua {
inline constexpr Lua ${name}{R\"lua(${source})lua\", \"${sha}\"};
}
")
file(COPY_FILE ${OUTPUT}.new ${OUTPUT} ONLY_IF_DIFFERENT)
