/* A repository for a private copy of the source, so that a build which asks git for its version
 * works, and gets the same answer in every variant.
 *
 * A true answer would differ between revisions. It would move the code that follows the version's
 * text, and have every file that includes it compiled again. So HEAD is always one and the same
 * empty commit, which bears the baseline's latest tag. Its ancestors bear the earlier ones. A
 * replacement, as by git-replace(1), gives that commit the copy's own files. `git describe --dirty`
 * then prints "v1.2" in all copies, while `git ls-files` and `git reset --hard` act on each one's
 * own source. */
#pragma once

#include "base/base.h"

/* The latest tags that `commit` descends from, one a line, the latest first. */
char *git_version_tags(const char *folder, const char *commit);
/* Makes the new folder `repository` that of the files in `tree`. `tags` are from the above.
 * Copies share most of their files through the folder `packs`, which may be removed at any time. */
bool git_stand_in(const char *repository, const char *tree, const char *tags, const char *packs,
                  GError **error);
