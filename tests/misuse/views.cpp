#include <chrono>

#include <redgrid/collections/map.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/locks/permit_expirable_semaphore.hpp>
#include <redgrid/queues/blocking_queue.hpp>

void misuse(redgrid::Batch& batch, const redgrid::RBlockingQueue<int>& queue,
            const redgrid::RMap<int, int>& map, const redgrid::RLock& lock,
            const redgrid::RPermitExpirableSemaphore& seats) {
  // says: is_outside_a_batch
  queue.in(batch).take();
  // says: is_outside_a_batch
  queue.in(batch).poll(std::chrono::seconds(1));
  // says: is_outside_a_batch
  map.in(batch).compute_if_absent(1, [] { return 1; });
  // says: which a batch cannot hold
  lock.in(batch).acquire();
  // says: which a batch cannot hold
  seats.in(batch).acquire();
  // says: is_neither_async_nor_in_a_batch
  map.async().begin();
  // says: is_neither_async_nor_in_a_batch
  lock.async().lock();
}
