#pragma once

// What a trace leaves to be worked out once all its events have been read.

#include <deque>
#include <functional>

#include "profile/profile.hpp"

namespace memroof::import::timeline {

// Puts launches in order of time, and numbers each process's. There must be no counter table yet.
void number_launches(profile::Profile& profile);

// The same, and puts transfers and API calls in order too.
void put_in_order(profile::Profile& profile);

// Gives a graph's id to work that lacks one though a graph launch issued it. Launches of the same
// kernels are taken for the same graph.
void number_graphs(profile::Profile& profile);

// Any call of an operator, of which few issue work. The ids are the importer's own.
struct OperatorSpan : profile::HostSpan {
  profile::Id inputs = profile::no_id;
};

// Fills Profile::operator_calls. `name_of` turns the importer's ids into those of Profile::names.
void link_operators(std::deque<OperatorSpan> spans, profile::Profile& profile,
                    const std::function<profile::Id(profile::Id)>& name_of);

}  // namespace memroof::import::timeline
