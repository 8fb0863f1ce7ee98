# What the test scripts share. Each starts from an empty folder, WORK.
cmake_minimum_required(VERSION 4.4)
file(REMOVE_RECURSE ${WORK})
file(MAKE_DIRECTORY ${WORK})

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${WORK} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(build source binary target)
  run(${CMAKE_COMMAND} -S ${source} -B ${binary} -G ${GENERATOR} -C ${SETTINGS} ${ARGN})
  run(${CMAKE_COMMAND} --build ${binary} --target ${target})
endfunction()

# Copies the project, uncommitted changes included, to WORK/redgrid.
function(copy_project)
  foreach(entry CMakeLists.txt LICENSE cmake include src testing tests examples)
    file(GLOB found ${SOURCE}/${entry})
    file(COPY ${found} DESTINATION ${WORK}/redgrid)
  endforeach()
endfunction()

# Installs a build to WORK/prefix, by way of another folder: the package must survive a move.
function(install_from binary)
  run(${CMAKE_COMMAND} --install ${binary} --prefix ${WORK}/staged)
  file(RENAME ${WORK}/staged ${WORK}/prefix)
endfunction()

# Builds one program of the consumer with the given CMake options.
function(build_consumer program)
  build(${SOURCE}/tests/packaging/consumer consumer ${program} ${ARGN})
endfunction()

# The same, and runs it against a new server, whose URL is its argument.
function(consume program)
  build_consumer(${program} ${ARGN})
  run(${WITH_REDIS} ${WORK}/consumer/${program} URL)
endfunction()

# Sets `variable` to the README's first block in `language`.
function(readme_block language variable)
  file(READ ${SOURCE}/README.md readme)
  if(NOT readme MATCHES "```${language}\n([^`]+)```")
    message(FATAL_ERROR "The README has no block of ${language}")
  endif()
  set(${variable} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

# Writes the README's example. Only its URL changes, so that it leaves your own Redis alone.
function(write_readme_example file)
  readme_block(cpp example)
  string(REGEX REPLACE "\"redis://[^\"]+\"" "std::getenv(\"REDIS_URL\")" changed "${example}")
  if(changed STREQUAL example)
    message(FATAL_ERROR "The README's example has no URL to replace")
  endif()
  file(WRITE ${file} "#include <cstdlib>\n${changed}")
endfunction()

# Runs it against a new server.
function(run_readme_example program)
  run(${WITH_REDIS} sh -c [[REDIS_URL=$1 "$0" >printed]] ${WORK}/${program} URL)
  file(READ ${WORK}/printed printed)
  if(NOT printed STREQUAL "99 left\n")
    message(FATAL_ERROR "The README's example printed: ${printed}")
  endif()
endfunction()
