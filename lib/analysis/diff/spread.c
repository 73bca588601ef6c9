#include "analysis/diff/spread.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/compiler.h"

/* Groups share their noise, so however many there are, they are worth only so many runs. */
enum {
    MOST_BORROWED_DEGREES = 10
};

/* The chance that Student's t exceeds sqrt(degrees) * tan(angle). The series is exact. */
static double t_tail(double angle, size_t degrees)
{
    bool is_odd = degrees % 2;
    double cosine = cos(angle);
    double term = is_odd ? cosine : 1;
    double sum = 0;
    for (size_t power = is_odd; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    double within = is_odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
    return (1 - within) / 2;
}

static double critical_t(tk_t_table *table, size_t degrees)
{
    degrees = TK_MIN(degrees, TK_MOST_DEGREES);
    if (table->values[degrees] > 0)
        return table->values[degrees];
    double low = 0;
    double high = M_PI_2;
    for (int step = 0; step < 50; step++) {
        double middle = (low + high) / 2;
        *(t_tail(middle, degrees) > table->chance ? &low : &high) = middle;
    }
    return table->values[degrees] = sqrt((double)degrees) * tan(low);
}

static int compare_values(const void *a, const void *b)
{
    double left = *(const double *)a;
    double right = *(const double *)b;
    return (left > right) - (left < right);
}

double tk_median(tk_values values)
{
    if (values.count == 0)
        return 0;
    qsort(values.items, values.count, sizeof *values.items, compare_values);
    return values.items[(values.count - 1) / 2] / 2 + values.items[values.count / 2] / 2;
}

/* Takes in the values up to `count`, as Welford does: equal ones have no spread at all. */
static void extend(tk_spread *spread, const double *values, size_t count)
{
    while (spread->count < count) {
        double value = values[spread->count++];
        double distance = value - spread->mean;
        spread->mean += distance / spread->count;
        spread->squares += distance * (value - spread->mean);
    }
}

static size_t degrees_of(const tk_spread spreads[TK_SIDES])
{
    return TK_MAX(spreads[0].count, 1) + TK_MAX(spreads[1].count, 1) - 2;
}

static double variance_of(const tk_spread spreads[TK_SIDES])
{
    return (spreads[0].squares + spreads[1].squares) / (double)degrees_of(spreads);
}

double tk_standard_deviation(const tk_spread *spread)
{
    return spread->count > 1 ? sqrt(spread->squares / (spread->count - 1)) : 0;
}

/* Variances are compared across groups as shares of this: the mean square of the figure. */
static double scale_of(const tk_spread spreads[TK_SIDES])
{
    double sum = 0;
    for (size_t side = 0; side < TK_SIDES; side++)
        sum += (TK_MAX(spreads[side].count, 1) - 1) * spreads[side].mean * spreads[side].mean;
    return sum / (double)degrees_of(spreads);
}

/*
 * The bias and the variance of the logarithm of a variance that has so many degrees of freedom:
 * digamma(x) - log(x) and trigamma(x) for half of them, by their series from x + 3.
 */
static double log_bias(size_t degrees)
{
    double x = (double)degrees / 2;
    double y = x + 3;
    return log(y / x) - 1 / (2 * y) - 1 / (12 * y * y) - 1 / x - 1 / (x + 1) - 1 / (x + 2);
}

static double log_variance(size_t degrees)
{
    double x = (double)degrees / 2;
    double y = x + 3;
    return 1 / y + 1 / (2 * y * y) + 1 / (6 * y * y * y) + 1 / (x * x) + 1 / ((x + 1) * (x + 1)) +
           1 / ((x + 2) * (x + 2));
}

void tk_prior_add(tk_prior *prior, const tk_spread spreads[TK_SIDES])
{
    size_t degrees = degrees_of(spreads);
    if (degrees == 0)
        return;
    double value = log(variance_of(spreads) / scale_of(spreads)) - log_bias(degrees);
    if (!isfinite(value))
        return;
    prior->count++;
    prior->sum += value;
    prior->squares += value * value;
    prior->expected += log_variance(degrees);
}

/* The more alike the groups' variances are, the more degrees of freedom the typical one has. */
void tk_prior_finish(tk_prior *prior)
{
    if (prior->count < 3)
        return;
    double count = (double)prior->count;
    double mean = prior->sum / count;
    double scatter = (prior->squares - prior->sum * mean) / (count - 1);
    double excess = scatter - prior->expected / count;
    size_t most = TK_MIN(prior->count / 2, MOST_BORROWED_DEGREES);
    while (prior->degrees < most && log_variance(prior->degrees + 1) >= excess)
        prior->degrees++;
    if (prior->degrees)
        prior->variance = exp(mean + log_bias(prior->degrees));
}

/* Never below its own, or one noisy group among quiet ones would fail. */
static double moderated_variance(const tk_spread spreads[TK_SIDES], const tk_prior *prior)
{
    double own = variance_of(spreads);
    /* A figure that never varies, such as a count, does not share the others' noise. */
    if (own == 0)
        return 0;
    double degrees = (double)degrees_of(spreads);
    double typical = prior->variance * scale_of(spreads);
    return fmax(own, (own * degrees + typical * prior->degrees) / (degrees + prior->degrees));
}

void tk_measure_cores(const tk_values runs[TK_SIDES], tk_spread spreads[TK_SIDES])
{
    for (size_t side = 0; side < TK_SIDES; side++) {
        size_t count = runs[side].count;
        spreads[side] = (tk_spread){.median = tk_median(runs[side])};
        extend(&spreads[side], runs[side].items, count - (count + 1) / 4);
    }
}

void tk_measure_spreads(const tk_values runs[TK_SIDES], const tk_prior *of_cores, tk_t_table *table,
                        tk_spread spreads[TK_SIDES])
{
    tk_measure_cores(runs, spreads);
    size_t degrees = degrees_of(spreads);
    double reach = INFINITY;
    if (degrees)
        reach = critical_t(table, degrees + of_cores->degrees) *
                sqrt(moderated_variance(spreads, of_cores));
    for (size_t side = 0; side < TK_SIDES; side++) {
        tk_spread *spread = &spreads[side];
        size_t kept = runs[side].count;
        while (kept > spread->count && runs[side].items[kept - 1] - spread->mean > reach)
            kept--;
        extend(spread, runs[side].items, kept);
        spread->outliers = (uint32_t)(runs[side].count - kept);
    }
}

static double standard_error(const tk_spread spreads[TK_SIDES], double variance)
{
    return sqrt(variance / spreads[0].count + variance / spreads[1].count);
}

double tk_spread_margin(const tk_spread spreads[TK_SIDES], const tk_prior *prior, tk_t_table *table)
{
    size_t degrees = degrees_of(spreads);
    if (degrees == 0 || !spreads[0].count || !spreads[1].count)
        return INFINITY;
    /* The test is of the means, so the medians' change counts only as far as theirs goes. */
    double of_medians = spreads[1].median - spreads[0].median;
    double of_means = spreads[1].mean - spreads[0].mean;
    double surplus = fmax(of_medians < 0 ? of_means - of_medians : of_medians - of_means, 0);
    return surplus + critical_t(table, degrees + prior->degrees) *
                         standard_error(spreads, moderated_variance(spreads, prior));
}

double tk_sampling_margin(const tk_spread spreads[TK_SIDES], double sample, tk_t_table *table)
{
    double mean = (spreads[0].mean * spreads[0].count + spreads[1].mean * spreads[1].count) /
                  (spreads[0].count + spreads[1].count);
    return critical_t(table, TK_MOST_DEGREES) * standard_error(spreads, fmax(mean, 0) * sample);
}

double tk_chance_of_one_side(size_t found, size_t runs, size_t all_runs)
{
    double chance = 1;
    for (size_t at = 0; at < found; at++)
        chance *= (double)(runs - at) / (double)(all_runs - at);
    return chance;
}
