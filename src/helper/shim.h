/* Stands in for the compiler during a build: adds the variant's flags and records what happened. */
#pragma once

int shim_main(const char *called_as, char **argv);
