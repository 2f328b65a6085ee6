/* Notices a full disk. That is no failure of a variant, and makes any tool's output suspect, so
 * from then on interrupt_check fails: the command unwinds, and records and reports nothing more. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The disks that matter from now on are those of `work` and of temporary files. */
void disk_watch(const char *work);
/* Looks whether the work folder's disk is full now. */
void disk_look(void);
/* A program was about to remove the file `path` from a full disk, as one does after a failed write.
 */
void disk_note_full_at(const char *path);
/* A write of buildoff's own found no room, which `message` says. */
void disk_note_failed_write(const char *message);
/* After `failure`, which a disk may have caused that had less than `bytes` to spare. The tool that
 * filled it may have removed its output since. */
void disk_suspect(const char *failure, int64_t bytes);
/* What to tell the user; NULL while no disk was seen to be full. */
const char *disk_problem(void);
