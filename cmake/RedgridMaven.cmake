option(REDGRID_TEST_INTEROP "Test against Java Redisson, which needs JDK 25 and Maven" ON)

# Builds the Maven project in FOLDER, whose pom takes its output folder from NAME.output. The target
# is java_NAME, and its properties JAVA and CLASS_PATH say how to run it.
function(redgrid_maven name folder)
  find_package(Java 25 REQUIRED COMPONENTS Runtime)
  find_program(MAVEN_EXECUTABLE mvn REQUIRED)

  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/src/*.java)
  add_custom_command(OUTPUT ${output}/built
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${output}
    COMMAND ${MAVEN_EXECUTABLE} --batch-mode --quiet -D${name}.output=${output} compile
    COMMAND ${CMAKE_COMMAND} -E touch ${output}/built
    DEPENDS ${folder}/pom.xml ${sources}
    WORKING_DIRECTORY ${folder}
    COMMENT "Building the Java ${name}"
    VERBATIM)
  add_custom_target(java_${name} DEPENDS ${output}/built)
  set_target_properties(java_${name} PROPERTIES
    JAVA ${Java_JAVA_EXECUTABLE} CLASS_PATH "${output}/classes:${output}/dependency/*")
endfunction()
