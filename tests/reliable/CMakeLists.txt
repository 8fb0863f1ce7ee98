redgrid_test(reliable test_support ON ${every_deployment})
