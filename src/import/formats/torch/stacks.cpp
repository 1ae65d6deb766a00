#include "import/formats/torch/stacks.hpp"

#include <algorithm>
#include <charconv>

#include "profile/correlation_index.hpp"

namespace memroof::import::torch {

using profile::Id;
using profile::no_id;

// Walks each thread's spans in order of time, and knows the site that the open ones make.
class Stacks::Sweep {
 public:
  Sweep(const Stacks& stacks, profile::Builder& builder, sites::SiteTable& table,
        const std::map<std::int64_t, profile::Site>& nodes)
      : stacks_(&stacks),
        builder_(&builder),
        table_(&table),
        nodes_(&nodes),
        next_(stacks.spans_.begin()) {}

  // Times must not go back within a thread, nor threads' numbers.
  profile::Site site_at(std::uint32_t thread, std::int64_t time_ns) {
    const auto close_before = [&](std::uint32_t on_thread, std::int64_t at_ns) {
      while (!open_.empty() && std::pair(open_.back().first->thread, open_.back().first->end_ns) <=
                                   std::pair(on_thread, at_ns))
        open_.pop_back();
    };
    for (; next_ != stacks_->spans_.end() &&
           std::pair(next_->thread, next_->start_ns) <= std::pair(thread, time_ns);
         ++next_) {
      close_before(next_->thread, next_->start_ns);
      if (next_->kind != Kind::forward_node && open_.size() < deepest)
        open_.emplace_back(&*next_, std::nullopt);
    }
    close_before(thread, time_ns);
    profile::Site site;
    for (auto& [span, known] : open_) site = known ? *known : known.emplace(inside(site, *span));
    return site;
  }

 private:
  static constexpr std::size_t deepest = 400;

  profile::Site inside(profile::Site site, const Span& span) {
    if (span.kind == Kind::backward_node) {
      // Without its forward line, it would seem to belong to whatever the thread last ran.
      const auto forward = nodes_->find(span.subject);
      site = forward != nodes_->end() ? forward->second : profile::Site{};
      site.phase = profile::Phase::backward;
      return site;
    }
    const std::string_view text = *stacks_->texts_[static_cast<std::size_t>(span.subject)];
    if (span.kind == Kind::function) {  // "torch/nn/functional.py(2310): linear"
      const std::size_t close = text.find("): ");
      const std::size_t open = text.rfind('(', close);
      std::uint32_t line = 0;
      if (open != text.npos) std::from_chars(text.data() + open + 1, text.data() + close, line);
      site.stack = table_->frame(site.stack, text.substr(0, open), line, text.substr(close + 3));
      return site;
    }
    // The trace numbers the modules of each class, as in "Linear_12", and does not give their
    // names.
    site.module_class =
        builder_->name(span.kind == Kind::module ? text.substr(0, text.rfind('_')) : text);
    if (site.model == no_id) {
      site.model = site.module_class;
    } else {
      site.module = builder_->name(
          (site.module == no_id ? "" : builder_->profile.names[site.module] + '.').append(text));
    }
    if (site.phase != profile::Phase::backward)
      site.phase = span.kind == Kind::module ? profile::Phase::forward : profile::Phase::optimiser;
    return site;
  }

  const Stacks* stacks_;
  profile::Builder* builder_;
  sites::SiteTable* table_;
  const std::map<std::int64_t, profile::Site>* nodes_;
  std::deque<Span>::const_iterator next_;
  std::vector<std::pair<const Span*, std::optional<profile::Site>>>
      open_;  // each site is made once it is asked for
};

void Stacks::add(const Event& event) {
  Span span{*event.start_ns, *event.start_ns + *event.duration_ns,
            static_cast<std::uint32_t>(event.thread.value_or(0))};
  std::string_view text = event.name;
  const auto takes = [&](std::string_view beginning) {
    const bool found = text.starts_with(beginning);
    if (found) text.remove_prefix(beginning.size());
    return found;
  };
  if (event.node) {
    span.kind = event.forward_thread > 0 ? Kind::backward_node : Kind::forward_node;
    span.subject = *event.node;
    spans_.push_back(span);
    return;
  }
  if (takes("Optimizer.step#")) {
    span.kind = Kind::optimiser;
    text = text.substr(0, text.rfind(".step"));
  } else if (takes("nn.Module: ")) {
    span.kind = Kind::module;
  } else if (event.category != "python_function" || text.find("): ") == text.npos ||
             text.ends_with("): _wrapped_call_impl")) {
    return;
  }
  const auto [entry, is_new] =
      numbers_.try_emplace(std::string(text), static_cast<std::uint32_t>(texts_.size()));
  if (is_new) texts_.push_back(&entry->first);
  span.subject = entry->second;
  spans_.push_back(span);
}

void Stacks::place_work(profile::Builder& builder) {
  profile::Profile& profile = builder.profile;
  sites::SiteTable table(builder);
  std::ranges::stable_sort(spans_, {}, [](const Span& span) {
    return std::tuple(span.thread, span.start_ns, -span.end_ns);
  });

  // Operators share a number until one of them makes the node, so the last one has it. Each thread
  // counts for itself, and a number that two have used is left out.
  std::map<std::int64_t, profile::Site> nodes;
  std::map<std::int64_t, std::uint32_t> node_threads;
  const std::map<std::int64_t, profile::Site> none;
  Sweep forwards(*this, builder, table, none);
  for (const Span& span : spans_) {
    if (span.kind != Kind::forward_node) continue;
    const profile::Site site = forwards.site_at(span.thread, span.start_ns);
    if (site.phase == profile::Phase::backward) continue;
    nodes[span.subject] =
        node_threads.try_emplace(span.subject, span.thread).first->second == span.thread
            ? site
            : profile::Site{};
  }

  const auto middle_of = [](const profile::ApiCall* call) {
    return std::pair(call->thread, call->start_ns + (call->end_ns - call->start_ns) / 2);
  };
  const profile::CorrelationIndex calls(profile.api_calls);
  std::vector<std::tuple<const profile::ApiCall*, Id, bool>> issued;
  const auto gather = [&](const auto& rows, bool is_launch) {
    for (Id row = 0; row < rows.size(); ++row) {
      // The line that launches a graph says nothing of where its kernels were captured.
      if (const auto* call = rows[row].graph == 0 ? calls.of(rows[row]) : nullptr)
        issued.emplace_back(call, row, is_launch);
    }
  };
  gather(profile.launches, true);
  gather(profile.transfers, false);
  std::ranges::stable_sort(issued, {},
                           [&](const auto& entry) { return middle_of(std::get<0>(entry)); });

  const profile::CorrelationIndex operators(profile.operator_calls);
  const profile::OperatorCall* last = nullptr;
  Sweep sweep(*this, builder, table, nodes);
  for (const auto& [call, row, is_launch] : issued) {
    profile::Site site = sweep.site_at(call->thread, middle_of(call).second);
    if (const auto* own = operators.find(call->process, call->correlation)) {
      site.operator_name = own->name;
      site.inputs = own->inputs;
      site.continues =
          last != nullptr && last->thread == own->thread && last->start_ns == own->start_ns;
      last = own;
    }
    const Id id = table.site(site);
    if (id != no_id && is_launch) profile.launch_sites.push_back({row, id});
    if (id != no_id && !is_launch) profile.transfer_sites.push_back({row, id});
  }
  std::ranges::sort(profile.launch_sites, {}, [](const auto& row) { return Id(row.work); });
}

}  // namespace memroof::import::torch
