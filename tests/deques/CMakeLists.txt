redgrid_test(deques test_support ON ${every_deployment})
