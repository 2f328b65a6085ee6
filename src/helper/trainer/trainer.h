/* `buildoff-helper train`: one training run for an export, which compiles this for itself. It goes
 * through the same launchers as buildoff's own runs, so nothing that it starts outlives it. */
#pragma once

/* The arguments after the second are those of plan_read. */
int trainer_main(int argc, char **argv);
