# A C++ service that found the installed package shares the six core objects with a Java service.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

install_from(${BUILD})
build_consumer(service -Dredgrid_ROOT=${WORK}/prefix)
run(${WITH_REDIS} ${WORK}/consumer/service URL shop
    AND ${JAVA} -XX:TieredStopAtLevel=1 -cp ${CLASS_PATH} com.example.Warehouse URL)
