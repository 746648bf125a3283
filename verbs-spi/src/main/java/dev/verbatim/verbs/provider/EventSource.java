package dev.verbatim.verbs.provider;

/** A driver that a {@link SelectorDriver} can watch. It is ready for as long as polling it would find something. */
public interface EventSource extends Driver {}
