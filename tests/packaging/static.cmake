# The installed static library finds its own dependencies.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

# The build folder lies as deep as a preset's, because ccache hashes the relative paths.
copy_project()
build(redgrid redgrid/build/static all
      -DREDGRID_SHARED=OFF -DREDGRID_BUILD_TESTS=OFF -DREDGRID_BUILD_EXAMPLES=OFF)
install_from(redgrid/build/static)
file(REMOVE_RECURSE ${WORK}/redgrid)
consume(service -Dredgrid_ROOT=${WORK}/prefix -DEXPECTED_TYPE=STATIC_LIBRARY)
