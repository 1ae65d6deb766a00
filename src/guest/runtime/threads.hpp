#pragma once

// Our threads in the program. They block every signal, so that the program's go to its own threads.

#include <semaphore.h>

#include <exception>
#include <functional>

namespace memroof::guest {

// The thread lasts as long as the process. Throws std::system_error.
void start_thread(const char* name, std::function<void()> work);

// Whether this thread has a handled signal blocked, as it has inside that signal's handler.
bool may_be_in_signal_handler();

// Does our file work, with a table of descriptors of its own (from Linux 5.9). In the program's
// table, a file of ours could take the place of a closed standard stream, or be closed and replaced
// by one of the program's while we write. And on a thread of the program's, a write past
// RLIMIT_FSIZE would kill it.
class FileThread {
 public:
  FileThread();
  FileThread(const FileThread&) = delete;
  FileThread& operator=(const FileThread&) = delete;
  ~FileThread() = delete;

  // Waits for the work, and throws what it throws. For one caller at a time.
  void run(const std::function<void()>& work);

 private:
  [[noreturn]] void serve();

  sem_t asked_{};
  sem_t done_{};
  const std::function<void()>* work_ = nullptr;
  std::exception_ptr failure_;
};

}  // namespace memroof::guest
