include(RedgridMaven)
if(NOT REDGRID_TEST_INTEROP)
  return()
endif()

redgrid_maven(peer ${CMAKE_CURRENT_SOURCE_DIR}/java)
get_target_property(class_path java_peer CLASS_PATH)

add_executable(lock_worker programs/lock_worker.cpp)
target_link_libraries(lock_worker PRIVATE redgrid::redgrid)
redgrid_warnings(lock_worker)

redgrid_test(interop test_support nlohmann_json::nlohmann_json ON ${java_deployments})
add_dependencies(interop_test java_peer lock_worker)
add_dependencies(interop_test share_worker)
set_source_files_properties(shares_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "SHARE_WORKER=\"$<TARGET_FILE:share_worker>\"")
set_source_files_properties(jvm.cpp PROPERTIES COMPILE_DEFINITIONS
  "JAVA_PROGRAM=\"${Java_JAVA_EXECUTABLE}\";CLASS_PATH=\"${class_path}\"")
set_source_files_properties(processes_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "LOCK_WORKER=\"$<TARGET_FILE:lock_worker>\"")
