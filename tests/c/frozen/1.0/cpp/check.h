// Checks that end the test program at the first failure.

#ifndef CHECK_H
#define CHECK_H

#include <springchain.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void fail(const char *file, int line, const char *what, const char *detail) {
    fprintf(stderr, "%s:%d: %s\n    %s\n", file, line, what, detail);
    exit(1);
}

static inline void expect(const char *file, int line, const char *call, spc_status found,
                          spc_status wanted, const char *words) {
    char message[SPC_MAX_MESSAGE] = "", detail[SPC_MAX_MESSAGE + 200];
    if (found != SPC_OK) spc_error_message(message, sizeof message, NULL);
    if (found == wanted && strstr(message, words)) return;
    snprintf(detail, sizeof detail, "gave %d \"%s\", not %d \"%s\"", (int)found, message,
             (int)wanted, words);
    fail(file, line, call, detail);
}

#define CHECK(truth) ((truth) ? (void)0 : fail(__FILE__, __LINE__, #truth, "is false"))
#define OK(call) expect(__FILE__, __LINE__, #call, call, SPC_OK, "")
/// The call gives this status, and a message that holds these words.
#define FAILS(status, words, call) expect(__FILE__, __LINE__, #call, call, status, words)
#define RUN(test) (puts(#test), fflush(stdout), test())
#define COUNT(array) (sizeof(array) / sizeof *(array))

#endif
