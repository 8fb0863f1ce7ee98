#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "topology/probe.hpp"
#include "topology/topology.hpp"

namespace redgrid::detail {

/// A topology that is searched for at intervals and on request, one search at a time.
class PolledTopology : public Topology {
 public:
  void refresh() final;
  void close() override;

 protected:
  PolledTopology(Engine& engine, Listener& listener, Endpoint::Role informants);

  /// Begins a search, which must end in `found` or `failed`.
  virtual void search() = 0;
  void found(const Layout& layout);
  void failed(const Error& cause);
  /// The search has gone on for a while, and some server has yet to answer.
  virtual void on_overdue();
  /// Searches again soon, though nothing has gone wrong.
  void look_again();
  /// Whether something is wrong with the layout, and the last search found none.
  [[nodiscard]] bool at_a_loss() const noexcept { return at_a_loss_; }

  /// A search that puts the same questions to one server after another, until `read` makes a
  /// layout of the answers instead of throwing. It begins with the server that last knew. One that
  /// is slow may still answer while the next is asked.
  void ask_in_turn(std::vector<Probe::Question> questions,
                   Function<Layout(const Probe&, std::vector<Reply>&)> read);
  /// Servers to ask besides the configured ones, in place of those known so far.
  void set_discovered(std::vector<Address> addresses) { discovered_ = std::move(addresses); }
  Probe& probe_at(const Address& address);
  [[nodiscard]] bool awaits_answers() const;

  Engine& engine_;

 private:
  void begin_search();
  void end_search();
  void ask_next();
  void on_answers(const Probe& probe, Probe::Answers answers);

  Listener& listener_;
  Endpoint::Role informant_role_;
  Timer timer_;
  Timer overdue_;
  bool searching_ = false;
  bool wanted_ = false;
  bool suspected_ = false;
  bool on_suspicion_ = false;
  bool at_a_loss_ = false;
  Instant last_search_{};
  Layout layout_;

  std::vector<Address> discovered_;
  std::map<Address, std::unique_ptr<Probe>> probes_;
  /// Whom to ask, in order.
  std::vector<Address> informants_;
  std::size_t asked_ = 0;
  std::optional<Error> failure_;
  std::vector<Probe::Question> questions_;
  Function<Layout(const Probe&, std::vector<Reply>&)> read_;
};

/// Throws the error in a reply, if it is one.
Reply& accepted(Reply& reply);

}  // namespace redgrid::detail
