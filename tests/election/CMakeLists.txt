redgrid_test(election test_support ON ${every_deployment})
