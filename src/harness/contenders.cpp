// Contenders that are made of a function, or of other contenders.

#include <herald/harness/contender.hpp>

#include "harness/world.hpp"

#include <deque>

namespace herald::harness {
namespace {

class function_contender final : public contender {
 public:
  function_contender(std::string name, std::function<void(const request&, response&)> function)
      : contender{{std::move(name)}}, function_{std::move(function)} {}

  void exchange(const request& in, response& out) override { function_(in, out); }

 private:
  std::function<void(const request&, response&)> function_;
};

class first_call_contender final : public contender {
 public:
  first_call_contender(MPI_Comm comm, contender_factory make, std::shared_ptr<contender> model)
      : contender{{model->id().name, model->id().peer, model->id().arguments + " --first-call"}},
        comm_{comm},
        make_{std::move(make)},
        model_{std::move(model)} {}

  void expect(std::size_t calls) override {
    used_.clear();
    fresh_.clear();
    for (std::size_t i = 0; i < calls; ++i) fresh_.emplace_back(comm_);
    used_.reserve(calls);
    MPI_Barrier(comm_);
  }

  void exchange(const request& in, response& out) override {
    used_.push_back(make_(fresh_.at(used_.size())));
    used_.back()->exchange(in, out);
  }

  std::string refusal(const outline& calls) const override { return model_->refusal(calls); }
  std::string description() const override { return (used_.empty() ? model_ : used_.back())->description(); }
  std::optional<std::size_t> inline_bytes() const override {
    return (used_.empty() ? model_ : used_.back())->inline_bytes();
  }

 private:
  MPI_Comm comm_;
  contender_factory make_;
  std::shared_ptr<contender> model_;
  std::deque<owned_comm> fresh_;
  contenders used_;  // Destroyed before their communicators.
};

}  // namespace

std::shared_ptr<contender> own_exchange(std::string name,
                                        std::function<void(const request&, response&)> exchange) {
  return std::make_shared<function_contender>(std::move(name), std::move(exchange));
}

std::shared_ptr<contender> first_calls(MPI_Comm comm, contender_factory make) {
  std::shared_ptr<contender> model = make(comm);
  return std::make_shared<first_call_contender>(comm, std::move(make), std::move(model));
}

}  // namespace herald::harness
