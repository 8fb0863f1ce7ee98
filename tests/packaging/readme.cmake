# The README's example runs from an unpacked archive, found as the README says and by pkg-config.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

run(${CMAKE_CPACK_COMMAND} --config ${BUILD}/CPackConfig.cmake -B ${WORK}/packed)
file(GLOB archive ${WORK}/packed/*.tar.gz)
file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${WORK}/unpacked)
file(GLOB prefix ${WORK}/unpacked/*)

write_readme_example(${WORK}/project/main.cpp)
readme_block(cmake usage)
file(WRITE ${WORK}/project/CMakeLists.txt "cmake_minimum_required(VERSION 4.4)
project(my_service CXX)
add_executable(my_service main.cpp)
${usage}")
build(project built my_service -Dredgrid_ROOT=${prefix})
run_readme_example(built/my_service)

include(${SETTINGS})
set(ENV{PKG_CONFIG_PATH} "${prefix}/${LIBDIR}/pkgconfig:$ENV{PKG_CONFIG_PATH}")
execute_process(COMMAND pkg-config --cflags --libs redgrid
  OUTPUT_VARIABLE flags COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${flags}")
run(${CMAKE_CXX_COMPILER} -std=c++20 project/main.cpp ${flags} -Wl,-rpath,${prefix}/${LIBDIR}
    -o my_service)
run_readme_example(my_service)
