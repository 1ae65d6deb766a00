#pragma once

#include <pthread.h>

#include <new>

namespace memroof::guest {

// The process's one State, which is never destroyed. A forked child starts with a new one: the
// parent's records are not the child's, and its locks may be held by threads that the child lacks.
template <typename State>
State& per_process() {
  static State* const state = [] {
    pthread_atfork(nullptr, nullptr, [] { new (&per_process<State>()) State; });
    return new State;
  }();
  return *state;
}

}  // namespace memroof::guest
