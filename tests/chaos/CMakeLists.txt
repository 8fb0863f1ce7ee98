# Gives a target the sources of some folders.
function(chaos_part target)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  target_sources(${target} PRIVATE ${sources})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${target} PRIVATE redgrid::redgrid)
  redgrid_warnings(${target})
endfunction()

add_library(chaos_history STATIC)
chaos_part(chaos_history history)

add_executable(chaos_client)
chaos_part(chaos_client client workloads)
target_link_libraries(chaos_client PRIVATE chaos_history)

add_library(chaos_run STATIC)
chaos_part(chaos_run checks nemesis run)
target_link_libraries(chaos_run PUBLIC chaos_history redgrid::testing fmt::fmt)
target_compile_definitions(chaos_run INTERFACE CHAOS_RUNS="${CMAKE_CURRENT_BINARY_DIR}/runs")
add_dependencies(chaos_run chaos_client)
set_property(SOURCE nemesis/client_process.cpp
  PROPERTY COMPILE_DEFINITIONS CHAOS_CLIENT="$<TARGET_FILE:chaos_client>")

add_executable(chaos)
chaos_part(chaos program)
target_link_libraries(chaos PRIVATE chaos_run)

redgrid_test(chaos_checker chaos_run)
