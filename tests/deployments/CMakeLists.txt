redgrid_test(deployments test_support ${CMAKE_DL_LIBS})
set_property(SOURCE acl_test.cpp
  PROPERTY COMPILE_DEFINITIONS MANUAL="${PROJECT_SOURCE_DIR}/docs/deployments.md")
