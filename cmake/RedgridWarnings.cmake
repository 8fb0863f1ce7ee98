# Gives one of the project's own targets the project's warnings.
function(redgrid_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wnon-virtual-dtor -Woverloaded-virtual)
  if(REDGRID_UNITY)
    # GCC then takes each source file for a header, and Clang sees one file's names in the next.
    target_compile_options(${target} PRIVATE
      $<IF:$<CXX_COMPILER_ID:GNU>,-Wno-subobject-linkage,-Wno-shadow>)
  endif()
endfunction()
