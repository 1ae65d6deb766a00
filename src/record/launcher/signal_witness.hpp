#pragma once

#include <sys/types.h>

#include "record/launcher/descriptor.hpp"

namespace memroof::record {

// mpirun, torchrun, Slurm and `kill %1` signal every process of a job. Passing such a signal on
// would deliver it twice, and many programs skip their checkpoint on the second. Nothing in a
// signal says who else got it, so an idle process stands in the job, and dies of those that all
// get.
//
// It is `cat`, and not a copy of ourselves, so that `killall memroof` does not pass for one.
class SignalWitness {
 public:
  SignalWitness() { start(); }
  SignalWitness(const SignalWitness&) = delete;
  SignalWitness& operator=(const SignalWitness&) = delete;
  ~SignalWitness() { dismiss(); }

  // Whether a signal that has just come went to the whole job. In doubt, it did not.
  bool also_got(int signal);

  // Call on SIGCHLD, so that a signal for the witness alone is not taken for a later one of ours.
  void replace_if_killed_alone();

 private:
  void start();
  int dismiss();  // returns the signal that it died of, or 0

  pid_t pid_ = 0;
  Descriptor input_;
};

}  // namespace memroof::record
