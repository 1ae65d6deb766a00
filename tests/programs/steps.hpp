#pragma once

// A program that does what its arguments say, in order. The same steps run on PoCL, on the stand-in
// for CUDA and, from benchmarks/gpu/scenarios.cu, on a GPU. It is C++17, for nvcc.
//
//   work:N  threads:T:N     N pieces of GPU work, on each of T threads, and print their result
//   rounds:R:N              that R times, 5 ms apart
//   at-exit:N               the same from an exit handler
//   child:K  daemon:K       a process does the next K steps; only a child is waited for
//   exec                    a new run of the program does the rest
//   exit:STATUS  _exit:STATUS  abort  raise:SIGNAL  signal-launcher:SIGNAL
//   catch:SIGNAL  exit-on:SIGNAL  await-signal  signals (how many were caught)
//   print:TEXT  sleep:MS  await:FILE  touch:FILE  write:FILE:BYTES
//   pause                   print "paused", and read a line
//   state                   print the signals, descriptors, umask and variables that it inherited
//   pid  lowest-descriptor  print its pid, or the lowest free descriptor
//   reuse-descriptors:FILE  close all descriptors from 3 on, and open FILE as those up to 31
//   hog-descriptors  close:DESCRIPTOR  chdir:FOLDER  clearenv  setuid:ID  setpgid
//   limit-files:BYTES  load:LIBRARY

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

namespace memroof::steps {

using Words = std::vector<std::string>;
using Verbs = std::map<std::string, std::function<void(const Words&)>>;

// Starts the driver if need be, does that many pieces of work, and returns what they computed.
using Work = int (*)(int pieces);

inline void print(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

inline void sleep_ms(int ms) { std::this_thread::sleep_for(std::chrono::milliseconds(ms)); }

inline int number(const Words& words, std::size_t at = 1) { return std::stoi(words.at(at)); }

inline void require(bool done, const char* what) {
  if (done) return;
  std::perror(what);
  _exit(99);
}

inline Verbs work_verbs(Work work) {
  static std::function<void()> at_exit;
  const auto report = [work](int pieces) { print("result " + std::to_string(work(pieces))); };
  return {{"work", [=](const Words& w) { report(number(w)); }},
          {"rounds",
           [=](const Words& w) {
             for (int round = 0; round < number(w); ++round, sleep_ms(5)) report(number(w, 2));
           }},
          {"at-exit",
           [=](const Words& w) {
             at_exit = [=] { report(number(w)); };
             std::atexit([] { at_exit(); });
           }},
          {"threads", [=](const Words& w) {
             std::atomic<int> sum = 0;
             std::vector<std::thread> threads(number(w));
             for (auto& thread : threads) thread = std::thread([&] { sum += work(number(w, 2)); });
             for (auto& thread : threads) thread.join();
             print("result " + std::to_string(sum));
           }}};
}

inline Verbs signal_verbs() {
  static std::atomic<int> caught = 0;
  return {{"raise", [](const Words& w) { std::raise(number(w)); }},
          {"signal-launcher", [](const Words& w) { kill(getppid(), number(w)); }},
          {"catch", [](const Words& w) { std::signal(number(w), [](int) { ++caught; }); }},
          // NOLINTNEXTLINE(bugprone-signal-handler): as many programs do
          {"exit-on", [](const Words& w) { std::signal(number(w), [](int) { std::exit(5); }); }},
          {"await-signal",
           [](const Words&) {
             while (caught == 0) sleep_ms(2);
           }},
          {"signals", [](const Words&) {
             sleep_ms(200);  // for a second one to come
             print("caught " + std::to_string(caught));
           }}};
}

// What memroof adds to the environment is left out.
inline void print_state() {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) print("ignored " + std::to_string(signal));
    if (sigismember(&blocked, signal) == 1) print("blocked " + std::to_string(signal));
  }
  for (int descriptor = 0; descriptor < 1024; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) >= 0) print("open " + std::to_string(descriptor));
  }
  print("umask " + std::to_string(umask(0)));
  std::set<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    names.insert(text.substr(0, text.find('=')));
  }
  for (const char* ours :
       {"MEMROOF_SPOOL", "OPENCL_LAYERS", "CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH"}) {
    names.erase(ours);
  }
  for (const std::string& name : names) print("variable " + name);
}

inline void set_limit(decltype(RLIMIT_FSIZE) resource, rlim_t most) {
  const rlimit limit{most, most};
  require(setrlimit(resource, &limit) == 0, "setrlimit");
}

inline Verbs process_verbs() {
  return {{"exit", [](const Words& w) { std::exit(number(w)); }},
          {"_exit", [](const Words& w) { _exit(number(w)); }},
          {"abort", [](const Words&) { std::abort(); }},
          {"sleep", [](const Words& w) { sleep_ms(number(w)); }},
          {"state", [](const Words&) { print_state(); }},
          {"pid", [](const Words&) { print(std::to_string(getpid())); }},
          {"chdir", [](const Words& w) { require(chdir(w[1].c_str()) == 0, "chdir"); }},
          {"clearenv", [](const Words&) { clearenv(); }},
          {"setuid", [](const Words& w) { require(setuid(number(w)) == 0, "setuid"); }},
          {"setpgid", [](const Words&) { setpgid(0, 0); }},
          {"limit-files", [](const Words& w) { set_limit(RLIMIT_FSIZE, number(w)); }},
          {"load", [](const Words& w) { require(dlopen(w[1].c_str(), RTLD_NOW), "dlopen"); }}};
}

inline Verbs file_verbs() {
  return {{"print", [](const Words& w) { print(w[1]); }},
          {"pause",
           [](const Words&) {
             print("paused");
             for (char letter = 0; letter != '\n' && read(STDIN_FILENO, &letter, 1) > 0;) {
             }
           }},
          {"await",
           [](const Words& w) {
             while (access(w[1].c_str(), F_OK) != 0) sleep_ms(10);
           }},
          {"touch", [](const Words& w) { std::ofstream(w[1]).flush(); }},
          {"write",
           [](const Words& w) {
             const std::string bytes(number(w, 2), 'x');
             print((std::ofstream(w[1]) << bytes).flush() ? "written" : "no room");
           }},
          {"close", [](const Words& w) { close(number(w)); }},
          {"lowest-descriptor",
           [](const Words&) { print("lowest descriptor " + std::to_string(dup(STDIN_FILENO))); }},
          {"reuse-descriptors",
           [](const Words& w) {
             closefrom(3);
             while (open(w[1].c_str(), O_WRONLY | O_APPEND | O_CREAT, 0666) < 31) {
             }
           }},
          {"hog-descriptors", [](const Words&) {
             set_limit(RLIMIT_NOFILE, 64);
             while (open("/dev/null", O_RDONLY) >= 0) {
             }
           }}};
}

inline Words words_of(const std::string& step) {
  std::istringstream text(step);
  Words words;
  for (std::string word; std::getline(text, word, ':');) words.push_back(word);
  return words;
}

inline void exec_with(Words steps) {
  steps.insert(steps.begin(), {"/proc/self/exe", "steps"});
  std::vector<char*> arguments;
  arguments.reserve(steps.size() + 1);
  for (auto& step : steps) arguments.push_back(step.data());
  arguments.push_back(nullptr);
  require(execv(arguments[0], arguments.data()) == 0, "execv");
}

// Returns whether this is the new process.
inline bool start_process(bool as_daemon) {
  const pid_t child = fork();
  if (child != 0) {
    int status = 0;
    waitpid(child, &status, 0);
    print("child " + std::to_string(status));
    return false;
  }
  if (as_daemon && (setsid() < 0 || fork() != 0)) _exit(0);
  alarm(100);
  return true;
}

inline void perform(const Words& steps, const Verbs& verbs) {
  for (auto step = steps.begin(); step != steps.end();) {
    const Words words = words_of(*step++);
    if (words[0] == "exec") {
      exec_with({step, steps.end()});
    } else if (words[0] == "child" || words[0] == "daemon") {
      const Words its_steps(step, step + number(words));
      step += number(words);
      if (!start_process(words[0] == "daemon")) continue;
      perform(its_steps, verbs);
      std::exit(0);
    } else if (words[0] != "steps") {  // the word by which scenarios.cu knows to come here
      verbs.at(words[0])(words);
    }
  }
}

// `verbs` adds the program's own.
inline void run(int argc, char** argv, Work work, Verbs verbs) {
  alarm(100);  // a test that goes wrong leaves nothing running
  set_limit(RLIMIT_CORE, 0);
  for (Verbs more : {work_verbs(work), signal_verbs(), process_verbs(), file_verbs()}) {
    verbs.merge(more);
  }
  perform({argv + 1, argv + argc}, verbs);
}

}  // namespace memroof::steps

// LeakSanitizer cannot look at a process that has changed its user or used up its descriptors.
// NOLINTNEXTLINE(misc-definitions-in-headers,readability-identifier-naming): its own name
extern "C" int __lsan_is_turned_off() { return 1; }
