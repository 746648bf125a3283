/** The descriptors that programs are given in place of the kernel's RDMA devices. */
@NullMarked
package dev.verbatim.linux.file;

import org.jspecify.annotations.NullMarked;
