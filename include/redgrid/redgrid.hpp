#pragma once

/// \file
/// Every object. <redgrid/json.hpp> and <redgrid/asio.hpp> are included separately.

#include <redgrid/batch.hpp>
#include <redgrid/client.hpp>
#include <redgrid/collections/list.hpp>
#include <redgrid/collections/local_cached_map.hpp>
#include <redgrid/collections/map.hpp>
#include <redgrid/collections/map_cache.hpp>
#include <redgrid/collections/multimap.hpp>
#include <redgrid/collections/scored_sorted_set.hpp>
#include <redgrid/collections/set.hpp>
#include <redgrid/collections/set_cache.hpp>
#include <redgrid/collections/sharded_map.hpp>
#include <redgrid/locks/count_down_latch.hpp>
#include <redgrid/locks/fair_lock.hpp>
#include <redgrid/locks/fenced_lock.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/locks/multi_lock.hpp>
#include <redgrid/locks/permit_expirable_semaphore.hpp>
#include <redgrid/locks/rate_limiter.hpp>
#include <redgrid/locks/read_write_lock.hpp>
#include <redgrid/locks/semaphore.hpp>
#include <redgrid/queues/blocking_queue.hpp>
#include <redgrid/queues/queue.hpp>
#include <redgrid/services/leader_elector.hpp>
#include <redgrid/services/strategic_election.hpp>
#include <redgrid/topics/topic.hpp>
#include <redgrid/transactions/transaction.hpp>
#include <redgrid/values/atomic.hpp>
#include <redgrid/values/bit_set.hpp>
#include <redgrid/values/bloom_filter.hpp>
#include <redgrid/values/bucket.hpp>
#include <redgrid/values/hyper_log_log.hpp>
#include <redgrid/values/id_generator.hpp>
#include <redgrid/values/keys.hpp>
