// Starts and pauses a child, prints its id, and waits to be killed.
#include <iostream>

#include <redgrid/testing/process.hpp>

int main() {
  redgrid::testing::Process child({"sleep", "60"});
  child.pause();
  std::cout << child.pid() << std::endl;
  std::cin.get();
}
