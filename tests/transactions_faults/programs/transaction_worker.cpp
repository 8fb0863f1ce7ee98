// Another process for the tests of transactions.
//   transaction_worker URL NUMBER ROUNDS
// It says "ready", and begins when it reads a line. Each round raises the counter, and then moves
// money between two accounts. Both transactions also count themselves in the map "tallies".

#include <chrono>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include <redgrid/collections/map.hpp>
#include <redgrid/transactions/transaction.hpp>

namespace {

using Numbers = redgrid::RMap<std::string, int>;

void add(const Numbers& map, redgrid::Transaction& tx, const std::string& key, int amount) {
  const auto inside = map.in(tx);
  inside.put(key, inside.get(key).value_or(0) + amount);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv, argv + argc);
  const redgrid::Client client(arguments.at(1));
  const std::string& number = arguments.at(2);
  const Numbers counters(client, "counters");
  const Numbers accounts(client, "accounts");
  const Numbers tallies(client, "tallies");
  const redgrid::TransactionOptions options{.timeout = std::chrono::milliseconds(500),
                                            .conflict_timeout = std::chrono::minutes(2)};
  // A starved process outlasts so short a timeout, and then has written nothing.
  const auto persist = [&](const auto& work) {
    for (;;) {
      try {
        return redgrid::run_transaction(client, work, options);
      } catch (const redgrid::Error& error) {
        if (error.errc() != redgrid::Errc::timeout && error.errc() != redgrid::Errc::lock_lost) {
          throw;
        }
      }
    }
  };

  std::cout << "ready" << std::endl;
  std::cin.get();
  std::mt19937 random(static_cast<unsigned>(std::stoi(number)));
  for (int rounds = std::stoi(arguments.at(3)); rounds > 0; --rounds) {
    persist([&](redgrid::Transaction& tx) {
      add(counters, tx, "counter", 1);
      add(tallies, tx, "raised " + number, 1);
    });
    const std::string from = std::to_string(random() % 5);
    const std::string to = std::to_string(random() % 5);
    const int amount = static_cast<int>(random() % 100);
    persist([&](redgrid::Transaction& tx) {
      add(accounts, tx, from, -amount);
      add(accounts, tx, to, amount);
      add(tallies, tx, "balance " + from + " by " + number, -amount);
      add(tallies, tx, "balance " + to + " by " + number, amount);
    });
  }
}
