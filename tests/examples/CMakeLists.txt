if(NOT REDGRID_BUILD_EXAMPLES)
  return()
endif()

redgrid_test(examples redgrid::testing)
add_dependencies(examples_test examples)
target_compile_definitions(examples_test PRIVATE EXAMPLES="$<TARGET_FILE_DIR:dlock>")

include(RedgridMaven)
if(REDGRID_TEST_INTEROP)
  redgrid_maven(shipping ${PROJECT_SOURCE_DIR}/examples/with_java)
  get_target_property(class_path java_shipping CLASS_PATH)
  add_dependencies(examples_test java_shipping)
  target_sources(examples_test PRIVATE java/shop_test.cpp)
  set_source_files_properties(java/shop_test.cpp PROPERTIES COMPILE_DEFINITIONS
    "JAVA_PROGRAM=\"${Java_JAVA_EXECUTABLE}\";CLASS_PATH=\"${class_path}\"")
endif()
