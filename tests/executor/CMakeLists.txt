redgrid_test(executor test_support ON ${every_deployment})
