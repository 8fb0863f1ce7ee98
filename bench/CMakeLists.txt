# The target `bench` builds the driver, and each contender that can be built here.
set(contenders ${CMAKE_CURRENT_BINARY_DIR}/contenders)

file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp)
add_executable(bench ${sources})
target_link_libraries(bench PRIVATE redgrid::testing fmt::fmt)
target_compile_definitions(bench PRIVATE
  BENCH_ROWS="${CMAKE_CURRENT_SOURCE_DIR}/rows.txt"
  BENCH_CONTENDERS="${contenders}"
  BENCH_RESULTS="${PROJECT_SOURCE_DIR}/build")
redgrid_warnings(bench)

add_library(bench_harness STATIC harness/harness.cpp harness/main.cpp)
target_compile_features(bench_harness PUBLIC cxx_std_20)
target_include_directories(bench_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(bench_harness PUBLIC Threads::Threads PRIVATE fmt::fmt)
redgrid_warnings(bench_harness)

# Builds the source files of the folder `name` into a contender, with the given libraries.
function(bench_contender name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  if(sources)
    add_executable(bench_${name} ${sources})
    target_link_libraries(bench_${name} PRIVATE bench_harness ${ARGN})
    set_target_properties(bench_${name} PROPERTIES
      OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${contenders})
    redgrid_warnings(bench_${name})
    add_dependencies(bench bench_${name})
  endif()
endfunction()

bench_contender(redgrid redgrid::redgrid Boost::headers)
bench_contender(hiredis Hiredis::Hiredis)
add_subdirectory(java)

# `./dev bench` puts a recent Boost in build/boost.
find_path(BOOST_REDIS_INCLUDE_DIR boost/redis/impl/exec_fsm.ipp
          HINTS ${PROJECT_SOURCE_DIR}/build/boost/include)
if(BOOST_REDIS_INCLUDE_DIR)
  bench_contender(boost OpenSSL::SSL)
  target_include_directories(bench_boost SYSTEM PRIVATE ${BOOST_REDIS_INCLUDE_DIR})
endif()
