redgrid_test(metrics test_support ON ${every_deployment})
