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

# Builds the source files of the folder `name` into a program that measures by itself.
function(bench_program name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(bench_${name} ${sources} driver/machine.cpp)
  target_include_directories(bench_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(bench_${name} PRIVATE redgrid::redgrid redgrid::testing fmt::fmt ${ARGN})
  target_compile_definitions(bench_${name} PRIVATE BENCH_RESULTS="${PROJECT_SOURCE_DIR}/build")
  redgrid_warnings(bench_${name})
endfunction()

find_package(nlohmann_json 3.11 REQUIRED)
bench_program(sweep Hiredis::Hiredis OpenSSL::SSL nlohmann_json::nlohmann_json)

add_library(bench_harness STATIC harness/harness.cpp harness/main.cpp)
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
      OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${contenders}
      UNITY_BUILD OFF)  # so that one workload does not change what is inlined in another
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

bench_program(footprint)
add_executable(bench_resident footprint/subjects/resident.cpp)
target_link_libraries(bench_resident PRIVATE redgrid::redgrid)
redgrid_warnings(bench_resident)
add_dependencies(bench_footprint bench_resident)
target_compile_definitions(bench_footprint PRIVATE
  BENCH_RESIDENT="$<TARGET_FILE:bench_resident>"
  BENCH_COMPILER="${CMAKE_CXX_COMPILER}"
  BENCH_PROJECT="${PROJECT_SOURCE_DIR}"
  BENCH_BOOST_REDIS="${BOOST_REDIS_INCLUDE_DIR}")

# `bench footprint --compile` compiles these itself. They are targets so that they are linted.
add_library(bench_six_objects OBJECT EXCLUDE_FROM_ALL footprint/subjects/six_objects.cpp)
target_link_libraries(bench_six_objects PRIVATE redgrid::redgrid)
if(BOOST_REDIS_INCLUDE_DIR)
  add_library(bench_boost_redis OBJECT EXCLUDE_FROM_ALL footprint/subjects/boost_redis.cpp)
  target_include_directories(bench_boost_redis SYSTEM PRIVATE ${BOOST_REDIS_INCLUDE_DIR})
endif()
