/* A program that acts out one scene for the tests: subject SCENE [WORD...]. */
#ifndef SUBJECT_H
#define SUBJECT_H

#include <stdbool.h>
#include <stddef.h>

#include <tracekit/record.h>

typedef struct scene {
    const char *name;
    void (*act)(void);
} scene;

/* Each list ends with a scene that has no name. */
extern const scene event_scenes[];
extern const scene host_scenes[];
extern const scene life_scenes[];
extern const scene output_scenes[];

/* The words after the scene's name, from 0. */
const char *word(int index);
long number(int index);

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
void check(bool holds, const char *text, const char *file, int line);

/* Follows word 0: a path, "ring:PATH" for a ring of 256 KiB, or "-" for the environment. */
void start(void);
void stop(void);

/* Prints the status, the lost events, the path and the message, a line each. */
void print_status(void);

void add_spans(long count);
void sleep_for(long microseconds);

/* Runs `count` threads, which get their number, and waits for them. */
void run_threads(void (*work)(long), long count);

#endif
