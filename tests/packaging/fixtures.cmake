# The installed package offers the test fixtures as a component.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

install_from(${BUILD})
consume(service_test -Dredgrid_ROOT=${WORK}/prefix -DWITH_FIXTURES=ON)
