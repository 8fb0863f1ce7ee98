redgrid_test(faults test_support)

foreach(program IN ITEMS bounded_consumer forking skewed_clock static_client)
  add_executable(faults_${program} programs/${program}.cpp)
  target_link_libraries(faults_${program} PRIVATE redgrid::redgrid)
  redgrid_warnings(faults_${program})
  add_dependencies(faults_test faults_${program})
endforeach()
set_source_files_properties(fault_test.cpp PROPERTIES
  COMPILE_DEFINITIONS PROGRAM_FOLDER="$<TARGET_FILE_DIR:faults_forking>")
