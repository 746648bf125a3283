package dev.verbatim.verbs;

/**
 * Something that a {@link Selector} can wait on: a {@link CompletionChannel}, a {@link Device}, a {@link Listener} or
 * a {@link Connection}. It is ready for as long as polling it would find something.
 */
public interface Selectable {}
