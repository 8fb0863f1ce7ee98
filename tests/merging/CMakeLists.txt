redgrid_test(merging test_support ON single cluster)
