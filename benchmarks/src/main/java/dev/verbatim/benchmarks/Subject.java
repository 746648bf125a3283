package dev.verbatim.benchmarks;

/**
 * What one side of a row measures.
 *
 * @param benchmark its class and method
 * @param onOtherCommit whether it runs on the libraries of {@link OtherCommit} instead of this build's
 */
record Subject(String benchmark, boolean onOtherCommit) {}
