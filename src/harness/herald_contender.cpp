#include <herald/harness/contender.hpp>
#include <herald/one_shot.hpp>

#include "harness/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace herald::harness {
namespace {

struct echo_receivers {
  void operator()(std::span<const int> receivers, std::vector<int>& /*extra*/,
                  std::vector<int>& senders) const {
    senders.assign(receivers.begin(), receivers.end());
  }
};

template <class Start, class Result>
void run_two_in_flight(const Start& start, Result& out) {
  auto earlier = start();
  auto later = start();
  for (int polls = 0; polls < 3 && !later.test(); ++polls) {
  }
  const Result second = later.wait();
  earlier.wait(out);
  bool same = false;
  if constexpr (std::is_same_v<Result, std::vector<int>>) {
    same = out == second;
  } else {
    same = std::ranges::equal(out.senders(), second.senders()) &&
           std::ranges::equal(out.offsets(), second.offsets()) &&
           std::ranges::equal(out.values(), second.values());
  }
  if (!same) throw std::runtime_error{"two calls in flight with the same input gave different results"};
}

// The form is a template argument to keep a second switch out of the timed loop.
template <form Form>
class one_form final : public contender {
 public:
  one_form(identity given, MPI_Comm comm, const herald_setup& setup, std::optional<std::size_t> inline_bytes)
      : contender{std::move(given)},
        comm_{comm},
        inline_bytes_{inline_bytes},
        needs_symmetry_{setup.choice.callback.target<echo_receivers>() != nullptr},
        notifier_{Form == form::one_shot ? default_notifier(comm)
                                         : notifier{comm, setup.choice, options_for(setup.staged)}} {}

  void exchange(const request& in, response& out) override {
    current_ = &in;
    const std::size_t width = in.asked.bytes;
    switch (in.asked.kind) {
      case api::notify:
        return make_call([&](notifier& n, auto&... last) { return n.notify(in.receivers, last...); },
                         [&] { return notifier_.start_notify(in.receivers); }, out.senders);
      case api::payload:
        return make_call(
            [&](notifier& n, auto&... last) {
              return n.notify_payload(in.receivers, in.values, width, last...);
            },
            [&] { return notifier_.start_payload(in.receivers, in.values, width); }, out.messages);
      case api::payloadv:
        return make_call(
            [&](notifier& n, auto&... last) {
              return n.notify_payloadv(in.receivers, in.values, in.offsets, last...);
            },
            [&] { return notifier_.start_payloadv(in.receivers, in.values, in.offsets); }, out.messages);
    }
  }

  void exchange_known(const request& in, response& out) override {
    current_ = &in;
    detail::call known = detail::payloadv_call(in.receivers, in.values, in.offsets);
    known.known_senders = &in.known_senders;
    detail::run(notifier_, known, {.messages = &out.messages.raw()});
  }

  std::string refusal(const outline& calls) const override {
    return needs_symmetry_ && !calls.symmetric ? "knows only the neighbours of ring and the stencils" : "";
  }
  std::string description() const override { return notifier_.description(); }
  std::optional<std::size_t> inline_bytes() const override { return notifier_.inline_bytes(); }
  std::optional<herald::counters> counters() const override { return notifier_.counters(); }
  std::string last_variant() const override {
    return to_string(Form) + (inline_bytes_ ? fmt::format(", inline up to {} bytes", *inline_bytes_) : "");
  }

 private:
  options options_for(bool staged) {
    options made{.inline_bytes = inline_bytes_};
    if (staged) {
      made.before_stage = [this] {
        if (current_ != nullptr) current_->stage();
      };
    }
    return made;
  }

  template <class Blocking, class Start, class Result>
  void make_call(const Blocking& blocking, const Start& start, Result& out) {
    if constexpr (Form == form::reusing) blocking(notifier_, out);
    if constexpr (Form == form::returning) out = blocking(notifier_);
    if constexpr (Form == form::one_shot) blocking(default_notifier(comm_), out);
    if constexpr (Form == form::start_wait) start().wait(out);
    if constexpr (Form == form::two_in_flight) run_two_in_flight(start, out);
  }

  MPI_Comm comm_;
  std::optional<std::size_t> inline_bytes_;
  bool needs_symmetry_;
  const request* current_ = nullptr;
  notifier notifier_;
};

class in_turn final : public contender {
 public:
  explicit in_turn(contenders variants) : contender{variants[0]->id()}, variants_{std::move(variants)} {}

  void exchange(const request& in, response& out) override {
    last_ = in.round % variants_.size();
    variants_[last_]->exchange(in, out);
  }
  void exchange_known(const request& in, response& out) override {
    variants_[last_]->exchange_known(in, out);
  }
  std::string refusal(const outline& calls) const override { return variants_[0]->refusal(calls); }
  std::string description() const override { return variants_[0]->description(); }
  std::optional<std::size_t> inline_bytes() const override { return variants_[0]->inline_bytes(); }
  std::string last_variant() const override { return variants_[last_]->last_variant(); }

 private:
  contenders variants_;
  std::size_t last_ = 0;
};

template <form Form>
std::shared_ptr<contender> make_one(contender::identity id, MPI_Comm comm, const herald_setup& setup,
                                    std::optional<std::size_t> inline_bytes) {
  return std::make_shared<one_form<Form>>(std::move(id), comm, setup, inline_bytes);
}

struct form_entry {
  const char* name;
  decltype(&make_one<form::reusing>) make;
};

// In the order of `form`.
constexpr std::array form_table{
    form_entry{"reusing", make_one<form::reusing>},
    form_entry{"returning", make_one<form::returning>},
    form_entry{"one-shot", make_one<form::one_shot>},
    form_entry{"start-wait", make_one<form::start_wait>},
    form_entry{"two-in-flight", make_one<form::two_in_flight>},
};

std::string name_of(const algorithm& choice) {
  return choice.callback.target<echo_receivers>() != nullptr ? std::string{trusted_superset_name}
                                                             : to_string(choice);
}

// The command line can name one form and one threshold, or leave them to `thorough_setup`.
std::string arguments_for(const herald_setup& setup) {
  if (setup.choice.callback && setup.choice.callback.target<echo_receivers>() == nullptr) return {};
  std::string arguments = "--algorithm " + shell_word(name_of(setup.choice));
  if (setup.forms.size() == 1) arguments += " --form " + to_string(setup.forms[0]);
  if (setup.inline_bytes.size() == 1) {
    const std::optional<std::size_t> bytes = setup.inline_bytes[0];
    arguments += " --inline " + (bytes ? std::to_string(*bytes) : "default");
  }
  return arguments;
}

}  // namespace

std::string to_string(form how) { return form_table[static_cast<int>(how)].name; }

form parse_form(std::string_view text) {
  std::vector<std::string> names;
  for (const form_entry& entry : form_table) {
    if (entry.name == text) return static_cast<form>(names.size());
    names.emplace_back(entry.name);
  }
  throw error{fmt::format("unknown form '{}': choose from {}", text, joined(names))};
}

algorithm trusted_superset() {
  algorithm choice = algo::superset{.trusted = true};
  choice.callback = echo_receivers{};
  return choice;
}

herald_setup thorough_setup(const algorithm& choice) {
  herald_setup setup{choice,
                     {form::reusing, form::returning, form::start_wait, form::two_in_flight},
                     {std::nullopt, 0, 4000},
                     true};
  if (choice.name == "auto") setup.forms.insert(setup.forms.begin() + 1, form::one_shot);
  return setup;
}

std::shared_ptr<contender> herald_contender(MPI_Comm comm, const herald_setup& setup) {
  const contender::identity id{name_of(setup.choice), false, arguments_for(setup)};
  contenders variants;
  for (const std::optional<std::size_t> inline_bytes : setup.inline_bytes) {
    for (const form how : setup.forms) {
      // A one-shot takes neither an algorithm nor a threshold.
      if (how == form::one_shot && (setup.choice.name != "auto" || inline_bytes)) continue;
      variants.push_back(form_table[static_cast<int>(how)].make(id, comm, setup, inline_bytes));
    }
  }
  if (variants.empty()) throw error{"only auto with its default threshold has the one-shot form"};
  return variants.size() == 1 ? variants[0] : std::make_shared<in_turn>(std::move(variants));
}

contenders herald_contenders(MPI_Comm comm) {
  contenders all;
  for (const std::string& name : algorithm_names()) {
    all.push_back(herald_contender(comm, {parse_algorithm(name)}));
  }
  return all;
}

}  // namespace herald::harness
