redgrid_test(objects test_support ON ${every_deployment})
