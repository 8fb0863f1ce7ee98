# Each source file here must not compile. check.cmake compares the errors with its comments.
file(GLOB programs CONFIGURE_DEPENDS *.cpp)
set(flags -std=c++20 -fsyntax-only -I${PROJECT_SOURCE_DIR}/include)
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  list(APPEND flags -ferror-limit=0)
endif()

foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  add_test(NAME misuse.${name} COMMAND ${CMAKE_COMMAND}
    "-DCOMPILE=${CMAKE_CXX_COMPILER};${flags}" -DPROGRAM=${program}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
endforeach()
