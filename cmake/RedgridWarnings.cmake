# Gives one of the project's own targets the project's warnings.
function(redgrid_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wnon-virtual-dtor -Woverloaded-virtual
    # In a unity build GCC takes every source file for a header.
    $<$<AND:$<CXX_COMPILER_ID:GNU>,$<BOOL:${REDGRID_UNITY}>>:-Wno-subobject-linkage>)
endfunction()
