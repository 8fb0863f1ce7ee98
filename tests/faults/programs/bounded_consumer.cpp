// Takes an element from the bounded queue called "queue", by way of a proxy.
//   bounded_consumer SERVER_URL PROXY_URL

#include <string>

#include <redgrid/queues/bounded_blocking_queue.hpp>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const redgrid::Client client(argv[2]);
  return redgrid::RBoundedBlockingQueue<std::string>(client, "queue").take().empty() ? 1 : 0;
}
