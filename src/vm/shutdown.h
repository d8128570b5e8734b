/* vm/shutdown.h: the orderly end of a program. When Main returns, the host stores its result, if it has one, then calls
 * managed_threads_wait_for_foreground() and shutdown_exit(). The caller is attached and running. */
#pragma once

/* Environment.ExitCode. */
extern _Atomic int shutdown_exit_code;

/* Runs AppContext.OnProcessExit on the finalizer thread, the first time only. Its handlers may change the exit code.
 * Collects. */
void shutdown_raise_process_exit(void);

/* Does that, flushes C's streams and ends the process with the exit code, whatever other threads are doing. */
_Noreturn void shutdown_exit(void);
