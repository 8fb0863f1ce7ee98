# Lets `cpack` make an archive of what is installed, and one of the sources.
set(CPACK_GENERATOR TGZ)
set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME redgrid-${PROJECT_VERSION})
set(CPACK_VERBATIM_VARIABLES ON)

# The patterns meet whole paths, and the project may itself lie in a folder called build.
string(REGEX REPLACE "[][.*+?^$()|\\]" "\\\\\\0" root ${PROJECT_SOURCE_DIR})
set(CPACK_SOURCE_IGNORE_FILES
  "^${root}/(build|[.]git|[.]cache|CMakeUserPresets[.]json)(/|$)" "^${root}/.*/target/")
include(CPack)
