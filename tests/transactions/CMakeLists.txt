redgrid_test(transactions test_support ON ${every_deployment})
