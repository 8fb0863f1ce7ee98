// Adds odd numbers to the priority queue called "ranked" until it is killed.
//   priority_adder URL
// It says "adding" after the first.

#include <iostream>
#include <random>

#include <redgrid/queues/priority_queue.hpp>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const redgrid::RPriorityQueue<int> queue(redgrid::Client(argv[1]), "ranked");
  queue.add(1);
  std::cout << "adding" << std::endl;
  for (std::minstd_rand random(1);;) queue.add(static_cast<int>(random() % 100'000) | 1);
}
