redgrid_test(values test_support ON ${every_deployment})
