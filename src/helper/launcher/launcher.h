/* Starts and times commands for buildoff, and ends them all when buildoff goes, however it goes. */
#pragma once

int launcher_main(void);
