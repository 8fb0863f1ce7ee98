cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

set(GIT_URL "" CACHE STRING "Fetch redgrid from here instead of finding it installed")
set(EXPECTED_TYPE "" CACHE STRING "The kind of library that redgrid must be")
option(WITH_ASIO "Build the program that has an Asio of its own" OFF)
option(WITH_FIXTURES "Build the program that uses redgrid::testing" OFF)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(redgrid GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(redgrid)
  get_directory_property(extras DIRECTORY ${redgrid_SOURCE_DIR} SUBDIRECTORIES)
  list(FILTER extras INCLUDE REGEX "/(tests|examples|bench)$")
  if(extras)
    message(FATAL_ERROR "A fetched redgrid must not build ${extras}")
  endif()
else()
  find_package(redgrid 0.1 REQUIRED)
endif()

get_target_property(type redgrid::redgrid TYPE)
if(EXPECTED_TYPE AND NOT type STREQUAL EXPECTED_TYPE)
  message(FATAL_ERROR "redgrid is a ${type}, not a ${EXPECTED_TYPE}")
endif()

add_executable(service main.cpp)
target_link_libraries(service PRIVATE redgrid::redgrid)

if(WITH_ASIO)
  find_package(Boost 1.81 REQUIRED CONFIG)
  add_executable(asio_service asio_main.cpp)
  target_link_libraries(asio_service PRIVATE redgrid::redgrid Boost::headers)
  # These change the layout of Asio's classes, and exporting them invites the two copies to merge.
  target_compile_definitions(asio_service PRIVATE
    BOOST_ASIO_DISABLE_EPOLL BOOST_ASIO_ENABLE_HANDLER_TRACKING)
  set_target_properties(asio_service PROPERTIES ENABLE_EXPORTS ON)
endif()

if(WITH_FIXTURES)
  find_package(redgrid 0.1 REQUIRED COMPONENTS testing)
  add_executable(service_test fixtures_main.cpp)
  target_link_libraries(service_test PRIVATE redgrid::testing)
endif()
