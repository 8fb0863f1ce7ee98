redgrid_test(collections test_support ON ${every_deployment})
