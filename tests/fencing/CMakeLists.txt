redgrid_test(fencing test_support ON ${every_deployment})
