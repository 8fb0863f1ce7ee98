redgrid_test(local_cache test_support ON ${every_deployment})
