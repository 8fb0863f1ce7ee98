find_program(MAVEN mvn)
if(NOT MAVEN)
  return()
endif()

set(output ${CMAKE_CURRENT_BINARY_DIR}/target)
string(REPLACE aarch64 aarch_64 cpu ${CMAKE_SYSTEM_PROCESSOR})  # as Netty spells it
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.java)
add_custom_command(OUTPUT built
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${output}
  COMMAND ${MAVEN} --batch-mode --quiet --file ${CMAKE_CURRENT_SOURCE_DIR}/pom.xml
          -Doutput=${output} -Dcpu=${cpu} compile dependency:copy-dependencies
  COMMAND ${CMAKE_COMMAND} -E touch built
  DEPENDS pom.xml ${sources}
  COMMENT "Building the Redisson contender")
add_custom_target(bench_redisson DEPENDS built)
add_dependencies(bench bench_redisson)
configure_file(redisson.in ${contenders}/redisson @ONLY)
