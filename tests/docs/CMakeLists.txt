# The test `docs` compiles every ```cpp block of README.md and docs/*.md, all in one source file.
#
# - A block that begins with #include stands at file scope. It must include what it uses. All
#   pages share these names, so define each (and `main`) once; any page may use codecs.md's `User`.
# - Any other block is statements. It may use `client`, <redgrid/redgrid.hpp>, the chrono literals
#   and the variables of earlier blocks on its page, and may declare any of those names anew.
#
# Errors give the page and its line. Fence C++ that should not compile as ```text.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
list(PREPEND pages ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/codecs.md)
list(REMOVE_DUPLICATES pages)
add_custom_command(OUTPUT blocks.cpp
  COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" -DOUTPUT=blocks.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/extract.cmake
  DEPENDS ${pages} extract.cmake
  COMMENT "Extracting the C++ of the docs"
  VERBATIM)

add_library(docs_blocks OBJECT EXCLUDE_FROM_ALL blocks.cpp)
target_link_libraries(docs_blocks PRIVATE
  redgrid::redgrid redgrid::testing Boost::headers nlohmann_json::nlohmann_json)
set_target_properties(docs_blocks PROPERTIES CXX_STANDARD 20)  # all that the headers may ask for
redgrid_warnings(docs_blocks)
target_compile_options(docs_blocks PRIVATE
  -Wno-shadow -Wno-unused-variable -Wno-unused-but-set-variable -Wno-unused-parameter)

add_test(NAME docs COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target docs_blocks)
set_tests_properties(docs PROPERTIES LABELS docs TIMEOUT 900)
