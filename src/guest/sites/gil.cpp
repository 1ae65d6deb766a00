#include "guest/sites/gil.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "guest/runtime/per_process.hpp"
#include "guest/runtime/threads.hpp"
#include "guest/sites/python_api.hpp"

namespace memroof::guest::sites {
namespace {

// Python hands the GIL over within 5 ms, unless a native call keeps it.
constexpr std::chrono::milliseconds gil_patience(50);

class GilThread {
 public:
  bool run(const std::function<void()>& work) {
    const auto deadline = std::chrono::steady_clock::now() + gil_patience;
    std::unique_lock lock(mutex_);
    if (!started_) start_thread("memroof-python", [this] { serve(); });
    started_ = true;
    // If an earlier caller gave up and the GIL has still not come, nobody else need wait for it.
    if (stuck_ || !changed_.wait_until(lock, deadline, [&] { return work_ == nullptr; }))
      return false;
    work_ = &work;
    changed_.notify_all();
    if (changed_.wait_until(lock, deadline, [&] { return work_ != &work; })) return true;
    work_ = nullptr;
    stuck_ = true;
    return false;
  }

 private:
  // If Python is shutting down, it may end this thread, or hold it for ever, where it asks.
  void serve() {
    const PythonApi& python = *python_api();
    for (;;) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return work_ != nullptr || stuck_; });
      lock.unlock();
      if (python.Py_IsFinalizing() != 0) return;
      const int state = python.PyGILState_Ensure();
      lock.lock();
      if (work_ != nullptr) (*work_)();
      work_ = nullptr;
      stuck_ = false;
      lock.unlock();
      python.PyGILState_Release(state);
      changed_.notify_all();
    }
  }

  std::mutex mutex_;  // held while the work runs, so that its caller cannot leave meanwhile
  std::condition_variable changed_;
  const std::function<void()>* work_ = nullptr;
  bool started_ = false;
  bool stuck_ = false;
};

}  // namespace

bool with_gil(const std::function<void()>& work) {
  const PythonApi& python = *python_api();
  if (python.PyThreadState_GetUnchecked() != python.PyGILState_GetThisThreadState())
    return per_process<GilThread>().run(work);
  work();
  return true;
}

}  // namespace memroof::guest::sites
