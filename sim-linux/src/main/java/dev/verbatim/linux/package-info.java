/**
 * Native verbs programs on the simulator. The JVM answers the system calls that the machine's own libibverbs and librdmacm
 * make, by seccomp notifications, so it needs no C code, preload or privilege. Start at {@link
 * dev.verbatim.linux.NativePrograms}.
 */
@NullMarked
package dev.verbatim.linux;

import org.jspecify.annotations.NullMarked;
