# The installed shared library works beside an Asio that was built with other macros.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

install_from(${BUILD})
consume(asio_service -Dredgrid_ROOT=${WORK}/prefix -DWITH_ASIO=ON)
