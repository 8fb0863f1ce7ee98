redgrid_test(faults test_support)

foreach(program IN ITEMS bounded_consumer forking skewed_clock static_client)
  redgrid_test_program(faults faults_${program} programs/${program}.cpp)
endforeach()
set_source_files_properties(fault_test.cpp PROPERTIES
  COMPILE_DEFINITIONS PROGRAM_FOLDER="$<TARGET_FILE_DIR:faults_forking>")
