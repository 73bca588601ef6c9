/*
 * measure REPORT COMMAND...: runs the command, and writes its seconds, CPU seconds and peak bytes
 * to REPORT. A child's peak memory starts at its parent's, so the parent must be this small.
 */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int count, char **words)
{
    if (count < 3)
        return 2;
    double start = now();
    pid_t child = fork();
    if (child == 0) {
        execvp(words[2], words + 2);
        perror(words[2]);
        _exit(127);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return 127;
    double seconds = now() - start;
    struct rusage used;
    FILE *report = fopen(words[1], "w");
    if (!report || getrusage(RUSAGE_CHILDREN, &used) != 0)
        return 127;
    fprintf(report, "%.6f %.6f %ld\n", seconds,
            seconds_of(used.ru_utime) + seconds_of(used.ru_stime), used.ru_maxrss * 1024);
    fclose(report);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
