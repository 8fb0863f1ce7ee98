# Writes the ```cpp blocks of PAGES to OUTPUT, as CMakeLists.txt describes.
cmake_minimum_required(VERSION 4.4)

set(file_scope "")
set(functions "")
foreach(page IN LISTS PAGES)
  file(READ ${page} rest)
  set(read "")
  set(statements "")
  set(closers "")
  while(TRUE)
    string(FIND "${rest}" "```cpp\n" fence)
    if(fence EQUAL -1)
      break()
    endif()
    math(EXPR start "${fence} + 7")
    string(SUBSTRING "${rest}" 0 ${start} passed)
    string(APPEND read "${passed}")
    string(SUBSTRING "${rest}" ${start} -1 rest)
    string(FIND "${rest}" "```" length)
    string(SUBSTRING "${rest}" 0 ${length} block)

    string(REGEX REPLACE "[^\n]" "" newlines "\n${read}")
    string(LENGTH "${newlines}" line)
    if(block MATCHES "^#include")
      string(APPEND file_scope "#line ${line} \"${page}\"\n${block}")
    else()
      string(APPEND statements "{\n#line ${line} \"${page}\"\n${block}")
      string(APPEND closers "}")
    endif()
  endwhile()

  # Inline and never called, so it is checked in full but no code is generated.
  cmake_path(GET page STEM name)
  string(MAKE_C_IDENTIFIER "page_${name}" name)
  string(APPEND functions
    "inline void ${name}(redgrid::Client& client) {\n${statements}${closers}}\n")
endforeach()

if(file_scope STREQUAL "")
  message(FATAL_ERROR "Found no C++ in ${PAGES}")
endif()
file(WRITE ${OUTPUT} "${file_scope}
#include <iostream>
#include <map>
#include <mutex>
#include <thread>
#include <redgrid/redgrid.hpp>
using namespace std::chrono_literals;
${functions}")
