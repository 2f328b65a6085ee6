/* What passes between buildoff and its worker: JSON, one object a line, named by "record".
 *
 * The worker says "hello", after any login banner. It is sent a "job", and then "bytes" bytes of a
 * pack. It answers with "progress", with those of its store's records that the job does not say it
 * has, and at last with "goodbye". It stops when its input closes. */
#pragma once

enum { PROTOCOL_VERSION = 1, LONGEST_MESSAGE = 16 << 20 };
/* Of a job that an older worker must refuse, since it would run the study's own variants. */
enum { PROTOCOL_WITH_REVISIONS = 2 };
