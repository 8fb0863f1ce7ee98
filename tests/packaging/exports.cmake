# The shared library exports namespace redgrid alone: no symbol of Asio's or of anyone else's.
cmake_minimum_required(VERSION 4.4)

execute_process(COMMAND ${NM} --dynamic --defined-only --format=just-symbols ${LIBRARY}
                OUTPUT_VARIABLE symbols OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" symbols "${symbols}")
if(NOT "_ZN7redgrid14error_categoryEv" IN_LIST symbols)
  message(FATAL_ERROR "${LIBRARY} does not export redgrid::error_category()")
endif()

# A mangled name has its kind (vtable, guard, local static), its qualifiers, then its namespace.
list(FILTER symbols EXCLUDE REGEX "^_Z(T[ISVHW]|GV)?Z?N[KRO]*7redgrid")
if(symbols)
  list(JOIN symbols "\n  " names)
  message(FATAL_ERROR "${LIBRARY} must not export:\n  ${names}")
endif()
