redgrid_test(cron)
