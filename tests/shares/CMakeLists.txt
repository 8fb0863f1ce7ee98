redgrid_test(shares test_support ON ${every_deployment})
