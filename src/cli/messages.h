/* cli/messages.h: vitro_complain(), with a format. */
#pragma once

void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Then ends the process with VITRO_EXIT_REFUSED. */
void complain_and_exit(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));
