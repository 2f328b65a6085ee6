#include "stats/distributions.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <math.h>

/* GSL's own handler aborts; without it, an impossible argument gives NaN. */
__attribute__((constructor)) static void keep_gsl_from_aborting(void)
{
    gsl_set_error_handler_off();
}

double t_quantile(double probability, double degrees_of_freedom)
{
    return gsl_cdf_tdist_Pinv(probability, degrees_of_freedom);
}

double t_two_sided_p(double t, double degrees_of_freedom)
{
    return isinf(t) ? 0 : 2 * gsl_cdf_tdist_Q(fabs(t), degrees_of_freedom);
}

double f_upper_tail(double f, double numerator_df, double denominator_df)
{
    return isinf(f) ? 0 : gsl_cdf_fdist_Q(f, numerator_df, denominator_df);
}
