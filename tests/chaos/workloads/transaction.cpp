#include <string>
#include <thread>

#include <redgrid/collections/map.hpp>
#include <redgrid/transactions/transaction.hpp>

#include "chaos/client/workload.hpp"

namespace redgrid::chaos::transaction_workload {
namespace {

using Book = RMap<std::string, std::int64_t>;

const std::string journal_name = std::string(tally_prefix) + "{transaction}";

/// Moves money between accounts, and enters each transfer in a journal.
bool step(Worker& worker) {
  const Book accounts(worker.client, worker.name);
  const Book journal(worker.client, journal_name);
  const std::string id = worker.fresh_id();
  const std::string from = std::to_string(worker.dice.between(1, 3));
  const std::string to = std::to_string(worker.dice.between(1, 3));
  const int amount = worker.dice.between(1, 100);

  const auto transfer = [&](Transaction& transaction) {
    const auto add = [&](const Book& book, const std::string& key, int change) {
      const auto entries = book.in(transaction);
      entries.put(key, entries.get(key).value_or(0) + change);
    };
    add(accounts, from, -amount);
    if (!worker.site.broken) add(accounts, to, amount);
    std::this_thread::sleep_for(worker.dice.millis(0, 100));
    add(journal, id, 1);
  };
  const auto commit = [&] { run_transaction(worker.client, transfer, {.timeout = 2s}); };
  worker.write(id, commit, /*replicated=*/true);

  Event total{.kind = Kind::total, .object = worker.name, .id = id};
  for (const auto& [account, balance] : accounts.read_all_map()) total.value += balance;
  worker.site.history.record(total);
  return true;
}

void audit(Worker& worker) {
  for (const auto& [id, times] : Book(worker.client, journal_name).read_all_map()) {
    worker.saw(id, times);
  }
}

const Enlisted enlisted({.name = "transaction", .step = step, .audit = audit});

}  // namespace
}  // namespace redgrid::chaos::transaction_workload
