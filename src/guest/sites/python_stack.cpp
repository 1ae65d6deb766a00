#include "guest/sites/python_stack.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "guest/sites/gil.hpp"
#include "guest/sites/python_api.hpp"
#include "spool/stack.hpp"

namespace memroof::guest::sites {
namespace {

constexpr std::size_t most_python_frames = 200;

const PythonApi& py() { return *python_api(); }

struct Release {
  void operator()(PyObject* object) const { py().Py_DecRef(object); }
};
using Owned = std::unique_ptr<PyObject, Release>;

// Whatever is absent, or of another type than we expect, is null or empty.
Owned checked(PyObject* object) {
  if (object == nullptr) py().PyErr_Clear();
  return Owned(object);
}

Owned key_of(const char* name) { return checked(py().PyUnicode_InternFromString(name)); }

// The generic lookup passes over any __getattr__ of the program's.
Owned attribute(PyObject* object, const char* name) {
  const Owned key = key_of(name);
  return object != nullptr && key ? checked(py().PyObject_GenericGetAttr(object, key.get()))
                                  : nullptr;
}

std::string text_in(PyObject* object) {
  ssize_t size = 0;
  const char* text = object != nullptr ? py().PyUnicode_AsUTF8AndSize(object, &size) : nullptr;
  if (text == nullptr) py().PyErr_Clear();
  return text != nullptr ? std::string(text, static_cast<std::size_t>(size)) : std::string();
}

// A borrowed reference, from the object's own dictionary.
PyObject* member(PyObject* object, const char* name) {
  const Owned members =
      object != nullptr ? checked(py().PyObject_GenericGetDict(object, nullptr)) : nullptr;
  const Owned key = key_of(name);
  return members && key ? py().PyDict_GetItem(members.get(), key.get()) : nullptr;
}

std::string class_of(PyObject* object) {
  return text_in(attribute(checked(py().PyObject_Type(object)).get(), "__name__").get());
}

struct PythonFrame {
  Owned frame;
  std::string file;
  std::string function;
  int line = 0;

  [[nodiscard]] bool is(std::string_view in_file, std::string_view name) const {
    return file.ends_with(in_file) &&
           std::string_view(function).substr(function.rfind('.') + 1) == name;
  }
  [[nodiscard]] Owned self() const {
    const Owned locals = attribute(frame.get(), "f_locals");
    const Owned key = key_of("self");
    return locals && key ? checked(py().PyObject_GetItem(locals.get(), key.get())) : nullptr;
  }
};

// Innermost first. A backward pass on the calling thread ends at the engine, as it would on
// another.
std::vector<PythonFrame> frames_of(PyThreadState* thread) {
  std::vector<PythonFrame> frames;
  for (Owned next(py().PyThreadState_GetFrame(thread));
       next && next.get() != py().none && frames.size() < most_python_frames;) {
    const Owned code(py().PyFrame_GetCode(next.get()));
    Owned name = attribute(code.get(), "co_qualname");  // from 3.11 on
    if (!name) name = attribute(code.get(), "co_name");
    const int line = py().PyFrame_GetLineNumber(next.get());
    PythonFrame frame{std::move(next), text_in(attribute(code.get(), "co_filename").get()),
                      text_in(name.get()), line};
    if (frame.is("torch/autograd/graph.py", "_engine_run_backward")) break;
    next = attribute(frame.frame.get(), "f_back");
    frames.push_back(std::move(frame));
  }
  return frames;
}

// Its name below `parent`, as in "layers.3", with the nearest first. Empty if it is not there.
std::string path_to(PyObject* wanted, PyObject* parent) {
  constexpr std::size_t most_searched = 2000;
  std::vector<std::pair<PyObject*, std::string>> queue{{parent, ""}};
  for (std::size_t at = 0; at < std::min(queue.size(), most_searched); ++at) {
    PyObject* children = member(queue[at].first, "_modules");
    PyObject* name = nullptr;
    PyObject* child = nullptr;
    for (ssize_t position = 0;
         children != nullptr && py().PyDict_Next(children, &position, &name, &child) != 0;) {
      std::string path = queue[at].second + text_in(name);
      if (child == wanted) return path;
      queue.emplace_back(child, path + '.');
    }
  }
  return {};
}

void add_modules(const std::vector<PythonFrame>& frames, Context& context) {
  Owned parent;
  for (std::size_t depth = frames.size(); depth > 0; --depth) {
    const PythonFrame* frame = &frames[depth - 1];
    const bool steps = frame->is("torch/optim/optimizer.py", "wrapper");
    Owned self =
        steps || frame->is("torch/nn/modules/module.py", "_call_impl") ? frame->self() : nullptr;
    const std::string name = self ? class_of(self.get()) : "";
    if (name.empty() || name == "OptimizedModule" || self == parent) continue;
    context.module_class = name;
    context.phase = steps ? spool::Phase::optimiser : spool::Phase::forward;
    if (!parent) {
      context.model = name;
    } else {
      const std::string path = path_to(self.get(), parent.get());
      context.module.append(context.module.empty() ? "" : ".").append(path.empty() ? name : path);
    }
    parent = std::move(self);
  }
}

// From Python's `File "model.py", line 14, in forward`, outermost first.
std::string stack_in_traceback(std::string_view traceback) {
  const auto take_until = [&](std::string_view mark) {
    const std::string_view taken = traceback.substr(0, traceback.find(mark));
    traceback.remove_prefix(std::min(traceback.size(), taken.size() + mark.size()));
    return taken;
  };
  std::string stack;
  for (take_until("  File \""); !traceback.empty(); take_until("  File \"")) {
    const std::string file = spool::stored_path(take_until("\", line "));
    const std::string_view line = take_until(", in ");
    std::string frame;
    spool::add_frame(frame, file, line, take_until("\n"));
    stack.insert(0, frame);
  }
  return stack;
}

// Inductor keeps, for each stretch of the code that it generates, the traceback of the model's
// operation that it came from. The frames of generated code are taken out.
std::string take_compiled_stack(std::vector<PythonFrame>& frames) {
  const auto call = std::ranges::find_if(frames, [](const PythonFrame& frame) {
    return frame.is("torch/_inductor/output_code.py", "__call__") ||
           frame.is("torch/_inductor/codecache.py", "__call__");
  });
  const Owned graph = call != frames.end() ? call->self() : nullptr;
  const std::string key = text_in(member(graph.get(), "cache_key"));
  if (key.empty()) return {};
  const auto generated = std::find_if(frames.begin(), call, [&](const PythonFrame& frame) {
    return frame.file.find(key) != std::string::npos;
  });
  PyObject* lines = generated != call ? member(graph.get(), "cache_linemap") : nullptr;
  PyObject* traceback = nullptr;
  for (ssize_t at = 0; lines != nullptr && at < py().PyList_Size(lines); ++at) {
    PyObject* entry = py().PyList_GetItem(lines, at);
    PyObject* first_line = py().PyTuple_GetItem(entry, 0);
    if (first_line == nullptr || py().PyLong_AsLong(first_line) > generated->line) break;
    traceback = py().PyTuple_GetItem(entry, 1);
  }
  py().PyErr_Clear();
  std::string stack = stack_in_traceback(text_in(traceback));
  frames.erase(frames.begin(), std::find_if(call, frames.end(), [](const PythonFrame& frame) {
                 return frame.file.find("/torch/") == std::string::npos &&
                        !frame.file.starts_with('<');
               }));
  return stack;
}

Context context_of(PyThreadState* thread) {
  std::vector<PythonFrame> frames = frames_of(thread);
  Context context{.compiled_stack = take_compiled_stack(frames)};
  add_modules(frames, context);
  for (const PythonFrame& frame : frames) {
    if (frame.is("torch/nn/modules/module.py", "_wrapped_call_impl")) continue;
    context.starts_backward |= frame.is("torch/autograd/__init__.py", "backward");
    spool::add_frame(context.stack, spool::stored_path(frame.file), std::to_string(frame.line),
                     frame.function);
  }
  return context;
}

// Keeps the program's pending exception, and keeps the collector from running its finalisers here.
class Undisturbed {
 public:
  Undisturbed() : collects_(py().PyGC_Disable != nullptr && py().PyGC_Disable() != 0) {
    py().PyErr_Fetch(&type_, &value_, &traceback_);
  }
  Undisturbed(const Undisturbed&) = delete;
  Undisturbed& operator=(const Undisturbed&) = delete;
  ~Undisturbed() {
    py().PyErr_Restore(type_, value_, traceback_);
    if (collects_) py().PyGC_Enable();
  }

 private:
  bool collects_;
  PyObject* type_ = nullptr;
  PyObject* value_ = nullptr;
  PyObject* traceback_ = nullptr;
};

}  // namespace

std::optional<Context> python_context() {
  if (python_api() == nullptr) return Context{};
  if (py().Py_IsFinalizing() != 0) return std::nullopt;
  PyThreadState* thread =
      py().Py_IsInitialized() != 0 ? py().PyGILState_GetThisThreadState() : nullptr;
  if (thread == nullptr) return Context{};
  std::optional<Context> context;
  with_gil([&] {
    try {
      const Undisturbed undisturbed;
      context = context_of(thread);
    } catch (const std::bad_alloc&) {
      context.reset();
    }
  });
  return context;
}

}  // namespace memroof::guest::sites
