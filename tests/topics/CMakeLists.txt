redgrid_test(topics test_support ON ${every_deployment})
