/*
 * How much growth the spread between runs can explain: a one-sided, moderated t-test with
 * Bonferroni's correction. tracekit-diff(1) states the method.
 */
#ifndef TK_ANALYSIS_DIFF_SPREAD_H
#define TK_ANALYSIS_DIFF_SPREAD_H

#include <stddef.h>
#include <stdint.h>

enum {
    TK_SIDES = 2,
    TK_MOST_DEGREES = 200 /* of freedom; beyond, Student's t is all but normal */
};

/* The chance that noise alone passes the test in any group. */
#define TK_FALSE_ALARM_RATE 0.02

/* A run is an outlier where it is less likely than this, by the spread of the others. */
#define TK_OUTLIER_CHANCE 0.00001

/* The values of Student's t that are exceeded with one chance, worked out as they are needed. */
typedef struct tk_t_table {
    double chance;
    double values[TK_MOST_DEGREES + 1];
} tk_t_table;

/* One figure in the runs of one side. All but the median leave the outliers out. */
typedef struct tk_spread {
    double median;
    double mean;
    double squares; /* the sum of the squared distances from the mean */
    uint32_t count;
    uint32_t outliers;
} tk_spread;

/* A figure in each run of a side. The calls that take them sort them. */
typedef struct tk_values {
    double *items;
    size_t count;
} tk_values;

/* 0 if there are none. */
double tk_median(tk_values values);

double tk_standard_deviation(const tk_spread *spread);

/* What the groups tell of each other's spread. Start with all zeros, add each, and finish. */
typedef struct tk_prior {
    size_t count;
    double sum;      /* of the logarithms of the groups' relative variances */
    double squares;  /* of the same */
    double expected; /* the sum of their variances, if all groups were equally noisy */
    double variance; /* the typical one */
    unsigned degrees;
} tk_prior;

void tk_prior_add(tk_prior *prior, const tk_spread spreads[TK_SIDES]);
void tk_prior_finish(tk_prior *prior);

/* Without the highest quarter of each side, which may be outliers: a busy machine only slows. */
void tk_measure_cores(const tk_values runs[TK_SIDES], tk_spread spreads[TK_SIDES]);

/* With those that are near enough to the core. `table` is for TK_OUTLIER_CHANCE. */
void tk_measure_spreads(const tk_values runs[TK_SIDES], const tk_prior *of_cores, tk_t_table *table,
                        tk_spread spreads[TK_SIDES]);

/* The change of the median that the spread explains; infinite where no side has two runs. */
double tk_spread_margin(const tk_spread spreads[TK_SIDES], const tk_prior *prior,
                        tk_t_table *table);

/* Likewise for the chance of where samples fall, each of which weighs `sample`. */
double tk_sampling_margin(const tk_spread spreads[TK_SIDES], double sample, tk_t_table *table);

/* The chance that `found` of all runs are of a side that has `runs`: Fisher's exact test. */
double tk_chance_of_one_side(size_t found, size_t runs, size_t all_runs);

#endif
