redgrid_test(fair_locks test_support ON ${every_deployment})
