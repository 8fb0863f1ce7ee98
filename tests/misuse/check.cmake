# Compiles PROGRAM. Each comment `// says: WORDS` stands for one error, in whose text or notes the
# words occur, and there may be no other error.
cmake_minimum_required(VERSION 4.4)

set(ENV{LC_ALL} C)
execute_process(COMMAND ${COMPILE} ${PROGRAM} ERROR_VARIABLE output)
file(STRINGS ${PROGRAM} expected REGEX "// says: ")
list(TRANSFORM expected REPLACE ".*// says: " "")

# One item for each error, without those comments, which the compiler quotes.
string(REGEX REPLACE "// says: [^\n]*|[][;]" "" errors "${output}")
string(REPLACE " error: " ";" errors "${errors}")
list(POP_FRONT errors)

foreach(error IN LISTS errors)
  set(match "")
  foreach(words IN LISTS expected)
    string(FIND "${error}" "${words}" place)
    if(place GREATER_EQUAL 0)
      set(match "${words}")
      break()
    endif()
  endforeach()
  if(match STREQUAL "")
    message(FATAL_ERROR "An error too many: ${error}")
  endif()
  list(FIND expected "${match}" index)
  list(REMOVE_AT expected ${index})
endforeach()
if(expected)
  message(FATAL_ERROR "No error says: ${expected}\n${output}")
endif()
