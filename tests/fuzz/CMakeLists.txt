# With REDGRID_FUZZ (the preset `fuzz`) the targets are libFuzzer programs, which `./dev fuzz` runs.
# Otherwise each is a test that replays its seeds, whole and damaged.
option(REDGRID_FUZZ "Link the fuzz targets with libFuzzer" OFF)

set(CMAKE_UNITY_BUILD OFF)  # the targets mix folders, and share most objects through ccache

add_custom_target(fuzzers)
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.cpp)
get_target_property(dependencies redgrid LINK_LIBRARIES)

add_library(fuzz_driver OBJECT libfuzzer.cpp)
if(NOT REDGRID_FUZZ)
  target_sources(fuzz_driver PRIVATE replay.cpp)
endif()
target_include_directories(fuzz_driver PUBLIC
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
redgrid_warnings(fuzz_driver)

# Builds NAME_fuzz from NAME.cpp and the library's sources that match the regular expressions.
#   fuzz_target(NAME PATTERN... [WITH FILE...])
function(fuzz_target name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" WITH)
  list(JOIN arg_UNPARSED_ARGUMENTS "|" needed)
  set(needed "/(core/error|core/text|${needed})[.]cpp")
  set(target ${name}_fuzz)
  add_executable(${target} ${name}.cpp ${arg_WITH})
  add_dependencies(fuzzers ${target})
  target_link_libraries(${target} PRIVATE fuzz_driver ${dependencies} nlohmann_json::nlohmann_json)
  redgrid_warnings(${target})
  list(FILTER library_sources INCLUDE REGEX "${needed}")
  target_sources(${target} PRIVATE ${library_sources})
  if(REDGRID_FUZZ)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    add_test(NAME fuzz.${name} COMMAND ${target} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
    set_tests_properties(fuzz.${name} PROPERTIES TIMEOUT 300)
  endif()
endfunction()

set(codec "codec/(base64|errors|json_[a-z]+|kryo|number_text|scalar)")
set(config "config/(config|environment|file|from_file|keys|setting|url|validate)"
           "config/(redisson|spring|syntax)/[a-z]+" codec/errors core/file core/time)

fuzz_target(cache_event collections/blob)
fuzz_target(cache_message local_cache/message "codec/(base64|errors|highway_hash)")
fuzz_target(config_file ${config} WITH log.cpp settings.cpp)
fuzz_target(cron "cron/[a-z]+")
fuzz_target(duration syntax/duration syntax/words)
fuzz_target(environment ${config} WITH log.cpp settings.cpp)
fuzz_target(json ${codec})
# nlohmann narrows a real number to an integer property without checking.
set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=float-cast-overflow)
fuzz_target(packed_texts executor/packed_texts core/reply)
fuzz_target(push executor/channel connection/reply_parser core/reply)
fuzz_target(reply connection/reply_parser executor/server_error core/reply)
fuzz_target(scalar ${codec})
fuzz_target(topology topology/announcements connection/reply_parser core/reply config/config
  WITH log.cpp)
fuzz_target(url config/url config/config syntax/words WITH log.cpp)
