#pragma once

// Which of a loop's steps show how it runs.

#include <span>
#include <vector>

#include "analysis/loops/loops.hpp"

namespace memroof::analysis::loops {

// An autotuner times one kernel in configuration after configuration, and the program then goes on
// with one of them. `rows` are the launches that the steps' positions count.
void drop_autotuning(const profile::Profile& profile, std::span<const profile::Id> rows,
                     Loop& loop);

// Marks each step that learning its sites slowed, and takes its period.
// If too few would be left to time the loop, all keep theirs.
void set_slowed_steps_aside(const profile::Profile& profile, Loop& loop);

// Drops the first steps, as far as slow ones are much more common among them than later.
void drop_warm_up(std::vector<LoopStep>& steps);

// Takes the period from a step that a rare and long pause follows, such as a checkpoint or a
// server's wait for requests. Frequent pauses are part of the loop.
void set_pauses_aside(std::vector<LoopStep>& steps);

}  // namespace memroof::analysis::loops
