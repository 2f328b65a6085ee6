/* Marks the folders that a release without marks left in a work folder. */
#pragma once

/* Each is known by a record that buildoff wrote in it, or by a digest that fits its content. One
 * that cannot be marked stays as it is. */
void work_adopt(const char *work);
