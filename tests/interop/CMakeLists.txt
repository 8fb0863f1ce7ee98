option(REDGRID_TEST_INTEROP "Test against Java Redisson, which needs JDK 17 and Maven" ON)
if(NOT REDGRID_TEST_INTEROP)
  return()
endif()

find_package(Java 17 REQUIRED COMPONENTS Runtime)
find_program(MAVEN_EXECUTABLE mvn REQUIRED)

set(peer ${CMAKE_CURRENT_BINARY_DIR}/peer)
file(GLOB_RECURSE java_sources CONFIGURE_DEPENDS java/src/*.java)
add_custom_command(OUTPUT ${peer}/built
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${peer}
  COMMAND ${MAVEN_EXECUTABLE} --batch-mode --quiet -Dpeer.output=${peer} compile
  COMMAND ${CMAKE_COMMAND} -E touch ${peer}/built
  DEPENDS java/pom.xml ${java_sources}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/java
  COMMENT "Building the Java peer"
  VERBATIM)
add_custom_target(java_peer DEPENDS ${peer}/built)
set(class_path "${peer}/classes:${peer}/dependency/*")
set_target_properties(java_peer PROPERTIES JAVA ${Java_JAVA_EXECUTABLE} CLASS_PATH ${class_path})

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
