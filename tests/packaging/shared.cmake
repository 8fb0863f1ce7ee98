# The installed shared library needs no other library's development package.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

install_from(${BUILD})
set(absent Boost Cctz fmt Hiredis nlohmann_json OpenSSL yaml-cpp)
list(TRANSFORM absent REPLACE ".+" "-DCMAKE_DISABLE_FIND_PACKAGE_\\0=ON")
consume(service -Dredgrid_ROOT=${WORK}/prefix -DEXPECTED_TYPE=SHARED_LIBRARY
        ${absent} --no-warn-unused-cli)
