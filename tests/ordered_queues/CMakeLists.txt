redgrid_test(ordered_queues test_support ON ${every_deployment})
