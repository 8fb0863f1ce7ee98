# What the test scripts share. Each starts from an empty folder, WORK.
cmake_minimum_required(VERSION 3.25)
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
