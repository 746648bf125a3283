/** A key-value service whose clients look keys up by RDMA READ. docs/key-value-guide.md explains it. */
@NullMarked
package dev.verbatim.examples.kv;

import org.jspecify.annotations.NullMarked;
