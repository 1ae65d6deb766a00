#include "guest/runtime/threads.hpp"

#include <linux/close_range.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <thread>
#include <utility>

namespace memroof::guest {
namespace {

void wait_on(sem_t& semaphore) {
  while (sem_wait(&semaphore) != 0) {  // a signal came
  }
}

}  // namespace

void start_thread(const char* name, std::function<void()> work) {
  struct SignalsBlocked {
    sigset_t original{};
    SignalsBlocked() {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_BLOCK, &all, &original);
    }
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &original, nullptr); }
  } const while_it_inherits_the_mask;

  std::thread([name, work = std::move(work)] {
    pthread_setname_np(pthread_self(), name);
    work();
  }).detach();
}

bool may_be_in_signal_handler() {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action{};
    if (sigismember(&blocked, signal) == 1 && sigaction(signal, nullptr, &action) == 0 &&
        action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) {
      return true;
    }
  }
  return false;
}

FileThread::FileThread() {
  sem_init(&asked_, 0, 0);
  sem_init(&done_, 0, 0);
  start_thread("memroof-files", [this] { serve(); });
}

void FileThread::run(const std::function<void()>& work) {
  work_ = &work;
  sem_post(&asked_);
  wait_on(done_);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void FileThread::serve() {
  // glibc wraps this only from 2.34. Where it fails, it closes nothing.
  syscall(SYS_close_range, 0U, ~0U, CLOSE_RANGE_UNSHARE);
  for (;;) {
    wait_on(asked_);
    try {
      (*work_)();
    } catch (const std::exception&) {
      failure_ = std::current_exception();
    }
    sem_post(&done_);
  }
}

}  // namespace memroof::guest
