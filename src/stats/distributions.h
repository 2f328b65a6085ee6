/* The only file that knows GSL. */
#pragma once

/* The value that Student's t stays below with `probability`. */
double t_quantile(double probability, double degrees_of_freedom);
double t_two_sided_p(double t, double degrees_of_freedom);
/* The chance that F exceeds `f`. */
double f_upper_tail(double f, double numerator_df, double denominator_df);
