redgrid_test(caches test_support ON ${every_deployment})
