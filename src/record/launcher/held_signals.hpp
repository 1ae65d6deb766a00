#pragma once

// The launcher stands in the program's place, so signals that would end it are held: blocked, and
// then passed on by a ChildRunner.

#include <csignal>

namespace memroof::record {

const sigset_t& held_signals();

// Blocks them, and returns the mask as it was. Call it before any thread starts, as in a driver,
// since threads inherit the mask.
sigset_t hold_signals();

// Whether memroof was started with the signal ignored, as SIGHUP is under nohup.
bool inherited_as_ignored(int signal);

// For a child, before exec: brings back the mask and dispositions that memroof was started with.
void restore_inherited_signals() noexcept;

// From now on, a signal that asks for a stop ends this process with `exit_status`.
void exit_on_signal(int exit_status);

// Ends this process as the signal would have.
[[noreturn]] void die_of(int signal);

}  // namespace memroof::record
