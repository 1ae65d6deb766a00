#pragma once

// What the Python package calls in a tracer that it has loaded.

extern "C" {

// As Session::attach. `cupti` is that library's path, for the CUDA tracer.
__attribute__((visibility("default"))) void memroof_attach(const char* control_folder,
                                                           const char* cupti);
// Whether the tracer has followed the launcher into a window.
__attribute__((visibility("default"))) bool memroof_is_recording();
}
