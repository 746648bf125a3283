/**
 * Native verbs programs on the simulator. Each is a real process on a simulated host. The JVM answers the system calls
 * that the machine's own libibverbs and librdmacm make, by seccomp notifications, so it needs no C code, preload or
 * privilege.
 *
 * {@snippet :
 * try (NativePrograms programs = NativePrograms.on(sim)) {
 *     NativeProgram client = programs.start("client", "./my-client", "127.0.0.1");
 *     assertEquals(0, client.awaitExit(Duration.ofSeconds(30)), client::output);
 * }
 * }
 *
 * <p>Start at {@link dev.verbatim.linux.NativePrograms}, which gives a {@link dev.verbatim.linux.NativeProgram} for
 * each process.
 */
@NullMarked
package dev.verbatim.linux;

import org.jspecify.annotations.NullMarked;
