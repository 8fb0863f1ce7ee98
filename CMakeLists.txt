cmake_minimum_required(VERSION 4.4)
project(redgrid VERSION 0.3.0 LANGUAGES CXX
        DESCRIPTION "Redisson's distributed objects for C++20, on Redis and Valkey")

option(REDGRID_SHARED "Build a shared library, which keeps its Asio apart from yours" ON)
option(REDGRID_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(REDGRID_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(REDGRID_BUILD_BENCH "Build the benchmarks" OFF)
option(REDGRID_UNITY "Compile the files of a folder as one, which is several times faster" ON)
option(REDGRID_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "redgrid needs GCC 16 or later; this is ${CMAKE_CXX_COMPILER_VERSION}")
endif()
# For our own sources. The public headers ask only C++20 of the programs that include them.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Most of a file's compile time goes to the standard headers and templates that its neighbours use.
set(CMAKE_UNITY_BUILD ${REDGRID_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(RedgridWarnings)

find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)
find_package(Cctz REQUIRED)
find_package(Hiredis REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(yaml-cpp 0.7 REQUIRED)

add_subdirectory(src)
add_subdirectory(testing)

if(REDGRID_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(REDGRID_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()

if(REDGRID_BUILD_BENCH)
  add_subdirectory(bench)
endif()

if(REDGRID_INSTALL)
  include(RedgridInstall)
  if(PROJECT_IS_TOP_LEVEL)
    include(RedgridArchives)
  endif()
else()
  set_target_properties(redgrid_testing PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
